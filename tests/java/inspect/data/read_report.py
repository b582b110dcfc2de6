"""Usage: read_report.py REPORT [SEARCH BYTECODE]...

Opens a report in Chromium. For each search it opens the first match, clicks the bytecode, and prints what is marked.
"""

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
    print("hottest:", find("#profile td")[0].text)
    print("most direct bytes:", browser.execute_script("return Math.max(...run.memory.map(point => point[5]))"))
    print("pauses:", len(find("#memory path title")))
    for cell in find("#threads td:first-child"):
        print("thread:", cell.text)
    for search, bytecode in zip(sys.argv[2::2], sys.argv[3::2]):
        browser.execute_script("document.getElementById('method').hidden = true")
        find("#search")[0].clear()
        find("#search")[0].send_keys(search)
        find("#code td button")[0].click()
        WebDriverWait(browser, 60).until(lambda _: find("#method")[0].is_displayed())
        print("opened:", find("#method-name")[0].text)
        print("timed lines:", len(find(".assembly [data-share$='%']")))
        browser.find_element("xpath", f"//div[h3='Bytecode']//span[contains(., ': {bytecode}')]").click()
        print(*browser.execute_script("""return [...document.querySelectorAll('.chosen')].map(
            line => `${line.parentNode.previousSibling.textContent} marks: ${line.textContent}`)"""), sep="\n")
    print("images:", len(find("img")))
    print("errors:", [entry["message"] for entry in browser.get_log("browser")])
