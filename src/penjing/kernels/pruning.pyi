from penjing.kernels.records import Array

def prune_bottom_up(
    parents: Array, as_leaf: Array, margins: Array, subtree_loss: Array, to_leaf: Array, *, cumulative: bool
) -> None: ...
def weakest_links(
    first_child: Array, n_children: Array, risks: Array, groups: Array, links: Array, prices: Array
) -> None: ...
