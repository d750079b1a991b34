"""What the benchmark runs, and the figures that it compares with. docs/performance.md gives their origin.

A pace is nonces a second.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

CARD = "NVIDIA H100 80GB HBM3"


@dataclass(frozen=True)
class Peer:
    name: str
    pace: float


@dataclass(frozen=True)
class Case:
    algo: str
    title: str
    peer: Peer | None
    limit: float | None  # the pace at which the step that bounds the algorithm would take all the time
    layout: str = "wide"
    finds_solutions: bool = True
    profiled_nonces: int = 3  # a hash search's fit in one launch on any card; 0 where memory plays no part
    options: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return f"{self.algo} {self.layout}"


def every(milliseconds: float) -> float:
    return 1000 / milliseconds


def by_scatters(layers: int, records: int) -> float:
    """2^25 records of 32 bytes take 1.09 ms to go to their buckets."""
    return every(1.09 * layers * records / 2**25)


def both_layouts(case: Case) -> list[Case]:
    return [case, replace(case, layout="lean")]


def hash_search(algo: str, title: str, peer: Peer | None, limit: float | None,
                profiled_nonces: int = 0) -> Case:
    return Case(algo, title, peer, limit, "standard", finds_solutions=False, profiled_nonces=profiled_nonces)


CASES = [
    *both_layouts(Case("beamhash3", "BeamHash III", Peer("X-Miner", every(11.80)), every(6.0))),
    *both_layouts(Case("equihash192_7", "Equihash 192,7", Peer("KrgnMiner", every(15.62)),
                       by_scatters(6, 2**25))),
    *both_layouts(Case("equihash144_5", "Equihash 144,5", Peer("gominer", every(9.09)),
                       by_scatters(4, 2**25))),
    *both_layouts(Case("beamhash1", "Equihash 150,5", Peer("beam-cuda-miner", every(17.48)),
                       by_scatters(4, 2**26))),
    *both_layouts(Case("beamhash2", "BeamHash II", None, by_scatters(3, 2**26))),
    *both_layouts(Case("equihash125_4", "Equihash 125,4", None, by_scatters(3, 2**26))),
    Case("equihash200_9", "Equihash 200,9", Peer("ccminer", every(1.383)), by_scatters(8, 2**21)),
    Case("equihash96_5", "Equihash 96,5", None, None, profiled_nonces=0),
    Case("momentum", "Momentum", Peer("cudapts", every(8.55)), None, "standard"),
    hash_search("sha256d", "SHA-256d", Peer("ccminer", 7.37e9), 8.9e9),
    hash_search("shallenge", "SHAllenge", Peer("shallenge", 17.56e9), None),
    hash_search("scrypt", "scrypt", Peer("ccminer, ROMix alone", 9.70e6), 11.6e6, profiled_nonces=4096),
    replace(hash_search("ethash", "Ethash", Peer("ethminer", 349e6), 377.5e6, profiled_nonces=1 << 18),
            options=("--epoch", "384")),
    replace(hash_search("kawpow", "KawPow", None, 194e6), options=("--height", "4702500")),
    # The limit leaves no room for the next block's table, whose build would fill the whole run.
    replace(hash_search("autolykos2", "Autolykos2", Peer("luminousminer", 780.9e6), None),
            options=("--height", "1950000", "--max-memory", "8000")),
]
