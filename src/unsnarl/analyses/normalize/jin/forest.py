"""A random forest as plain arrays, so that its file is inert and needs only NumPy to run."""

from typing import Any

import numpy as np

from unsnarl.analyses.normalize.tables import Arrays, Reals


def exported(forest: Any) -> Arrays:
    """The nodes of all of a scikit-learn forest's trees, end to end. A leaf leads to itself."""
    trees = [estimator.tree_ for estimator in forest.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees)])[:-1]
    children = []
    for tree, root in zip(trees, roots, strict=True):
        own = np.column_stack([tree.children_left, tree.children_right])
        children.append(root + np.where(own < 0, np.arange(len(own))[:, None], own))
    return {
        "roots": roots.astype(np.int32),
        "children": np.concatenate(children).astype(np.int32),
        "feature": np.concatenate([tree.feature.clip(min=0) for tree in trees]).astype(np.uint8),
        "limit": np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
        "share": np.concatenate([tree.value[:, 0, 1] for tree in trees]).astype(np.float16),
    }


def accepted(forest: Arrays, rows: Reals) -> Reals:
    """The probability that each row is right."""
    nodes = np.tile(forest["roots"], (len(rows), 1))
    values = rows.astype(np.float32)
    while True:
        over = np.take_along_axis(values, forest["feature"][nodes], 1) > forest["limit"][nodes]
        following = forest["children"][nodes, over.astype(np.intp)]
        if (following == nodes).all():
            shares: Reals = forest["share"][nodes].astype(np.float64).mean(axis=1).round(6)
            return shares
        nodes = following
