"""Usage: read_report.py REPORT SEARCH. Opens a report in Chromium, searches, opens the first match, and prints it."""

import os
import shutil
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait

options = webdriver.ChromeOptions()
for option in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
               "disable-component-update", "disable-sync", *["no-sandbox"] * (os.geteuid() == 0)):
    options.add_argument(f"--{option}")

with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as browser:
    def find(selector):
        return browser.find_elements("css selector", selector)

    browser.get(Path(sys.argv[1]).resolve().as_uri())
    print("title:", browser.title)
    print("images:", len(find("img")))
    print("hottest:", find("#profile td")[0].text)
    print("most direct bytes:", browser.execute_script("return Math.max(...run.memory.map(point => point[5]))"))
    print("pauses:", len(find("#memory path title")))
    for cell in find("#threads td:first-child"):
        print("thread:", cell.text)
    find("#search")[0].send_keys(sys.argv[2])
    find("#code td button")[0].click()
    WebDriverWait(browser, 60).until(lambda _: find("#method")[0].is_displayed())
    print("opened:", find("#method-name")[0].text)
    for view in find("#views > div"):
        title, *lines = view.text.splitlines()
        print(*(f"{title}: {line}" for line in lines[:200]), sep="\n")
    for line in browser.find_elements("xpath", "//div[h3='IR']//*[@data-bci]")[:1]:
        line.click()
    print("views marked:", browser.execute_script("return document.querySelectorAll('pre:has(.chosen)').length"))
    print("errors:", [entry["message"] for entry in browser.get_log("browser")])
