from penjing.kernels import CandidateTable, SearchTable
from penjing.kernels.records import Array

def roundest(lower: float, upper: float, near: float) -> float: ...
def finish_splits(
    table: SearchTable, found: CandidateTable, nodes: Array, ranking: Array, *, strict: bool, rounded: bool
) -> tuple[Array, Array]: ...
