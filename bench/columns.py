"""What is measured: the suites of bench/, and the ways in which each is run."""

from dataclasses import dataclass

import suite


@dataclass(frozen=True)
class Column:
    title: str
    vm: suite.Vm
    training_runs: int = 0
    training_flags: str = ""
    time_share: float = 1  # of --seconds: less for a VM that has little or nothing to compile


HOTSPOT = Column("HotSpot", suite.hotspot())
HOTSPOT_QUICK = Column("HotSpot C1", suite.hotspot("-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"), time_share=1 / 2)
INTERPRETER = Column("Dewar -Xint", suite.dewar("-Xint"), time_share=1 / 8)
PEAK = Column("Dewar JIT", suite.dewar(), 2, "-XX:+FinishCompilation")
COLD = Column("Dewar first run", suite.dewar())
WARM = Column("Dewar warm", suite.dewar(), 2)

# By the suite's folder, in the order of measuring.
COLUMNS = {
    "apps": [COLD, WARM, INTERPRETER, HOTSPOT, HOTSPOT_QUICK],
    "kernels": [PEAK, INTERPRETER, HOTSPOT, HOTSPOT_QUICK],
    "steady": [PEAK, HOTSPOT],
    "breadth": [COLD, PEAK, HOTSPOT],
}

# Timed runs that each column but COLD gets whatever --runs says. One tenth of a second can fall in a bad moment, and
# two threads that wake each other keep the processors that they first got.
LEAST_RUNS = {"breadth": 3}
