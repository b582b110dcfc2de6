"""Turns figures into Markdown: the tables of docs/benchmarks.md, and the headline that the README shares.

A suite's results are its figures by case, then by the column's title, then by the figure's name.
"""

import re
import statistics
import textwrap

import chart
import suite
from columns import COLD, HOTSPOT, PEAK, WARM

# A ratio below this is within the noise of one run.
NOTABLE_LOSS = 1.05


def by_probe(results):
    """A row for each probe of each case, with its time as the figure "us"."""
    return {f"{name.removeprefix('api-')}: {figure.removesuffix('_us')}":
            {title: {"us": figures[figure]} for title, figures in row.items()}
            for name, row in results.items() for figure in row[HOTSPOT.title] if figure.endswith("_us")}


def ratios(results, title, figure):
    return {name: row[title][figure] / row[HOTSPOT.title][figure] for name, row in results.items()}


def mean_ratio(results, title, figure):
    return f"{statistics.geometric_mean(ratios(results, title, figure).values()):.2f}"


def markdown_table(rows):
    """Aligned, so that it also reads well in a terminal."""
    first, *widths = (max(map(len, cells)) for cells in zip(*rows))
    rule = ["-" * first, *("-" * (width - 1) + ":" for width in widths)]
    lines = (" | ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in [rows[0], rule, *rows[1:]])
    return "".join(f"| {line} |\n" for line in lines) + "\n"


def paragraph(text):
    return textwrap.fill(text, 120, break_on_hyphens=False) + "\n\n"


def table(heading, results, figure, digits):
    if not results:
        return ""
    titles = [title for title, figures in next(iter(results.values())).items() if figure in figures]
    rows = [["", *titles]]
    rows += [[name, *(f"{row[title][figure]:.{digits}f}" for title in titles)] for name, row in results.items()]
    if HOTSPOT.title in titles:
        rows.append(["over HotSpot, geometric mean", *(mean_ratio(results, title, figure) for title in titles)])
    return f"### {heading}\n\n{markdown_table(rows)}"


def tables(results):
    return (table("Programs: wall time in seconds", results["apps"], "wall_s", 3)
            + table("Programs: peak memory in MB", results["apps"], "rss_mb", 0)
            + table("Programs: CPU seconds of background compiling, over the two runs before the warm one",
                    results["apps"], "training_cpu_s", 1)
            + table("Kernels: milliseconds an iteration, at peak", results["kernels"], "peak_ms", 1)
            + table("Large programs in one VM: milliseconds an iteration, at peak", results["steady"], "peak_ms", 0)
            + table("Interfaces: microseconds an operation", by_probe(results["breadth"]), "us", 3))


def losses(occasion, results, column, figure):
    worst_first = sorted(ratios(results, column.title, figure).items(), key=lambda item: -item[1])
    named = [f"`{name}` ({ratio:.2f})" for name, ratio in worst_first if ratio >= NOTABLE_LOSS]
    return f"{occasion}, Dewar loses by 5% or more on {', '.join(named)}. " if named else ""


def headline(results, absent):
    """`absent` says, by name, why a case has no figures."""
    apps, kernels, steady = results["apps"], results["kernels"], results["steady"]
    rows = [["", "First run", "Warm"]]
    if apps:
        rows += [[label, mean_ratio(apps, COLD.title, figure), mean_ratio(apps, WARM.title, figure)] for label, figure
                 in ((f"Wall time of {len(apps)} real programs", "wall_s"), ("Their peak memory", "rss_mb"))]
    rows += [[f"Time of {len(timed)} {what} at peak speed", "", mean_ratio(timed, PEAK.title, "peak_ms")]
             for what, timed in (("kernels", kernels), ("large programs", steady)) if timed]

    notes = (losses("In a first run", apps, COLD, "wall_s") + losses("Warm", apps, WARM, "wall_s")
             + losses("At peak", kernels | steady, PEAK, "peak_ms"))
    if apps:
        costs = [row[WARM.title]["training_cpu_s"] for row in apps.values()]
        notes += (f"Getting warm costs a program {statistics.median(costs):.0f} seconds of background CPU at the "
                  f"median, and {max(costs):.0f} at most.")
    text = "Dewar over default HotSpot 17, as geometric means; below 1 is better.\n\n" + markdown_table(rows)
    text += paragraph(notes) if notes else ""
    for reason in dict.fromkeys(absent.values()):
        names = ", ".join(f"`{name}`" for name, why in absent.items() if why == reason)
        text += paragraph(f"**Left out of these figures ({reason}):** {names}.")
    return text


def replace_section(path, heading, text):
    before, after = re.split(rf"(?ms)^## {heading}$.*?(?=^## |\Z)", path.read_text())
    path.write_text(f"{before}## {heading}\n\n{text}{after}".rstrip() + "\n")


def write_docs(results, absent, provenance):
    panels = [("Programs: wall time",
               {column.title: ratios(results["apps"], column.title, "wall_s") for column in (COLD, WARM)}),
              ("Kernels: time at peak", {PEAK.title: ratios(results["kernels"], PEAK.title, "peak_ms")}),
              ("Large programs: time at peak", {PEAK.title: ratios(results["steady"], PEAK.title, "peak_ms")})]
    (suite.ROOT / "docs/benchmarks.svg").write_text(chart.ratio_bars(panels))
    summary = headline(results, absent)
    replace_section(suite.ROOT / "docs/benchmarks.md", "Results",
                    f"{paragraph(provenance)}{summary}![Dewar's time over HotSpot's](benchmarks.svg)\n\n"
                    + tables(results))
    replace_section(suite.ROOT / "README.md", "Figures", summary + paragraph(
        "`./dev bench` measures these. [Benchmarks](docs/benchmarks.md) has the method, the machine and every row."))
