"""Sibyl's network in PyTorch Geometric, and its graph through pySMT, to compare vsel's with."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pysmt.environment import reset_env
from pysmt.exceptions import PysmtException
from pysmt.smtlib.parser import SmtLibParser
from torch_geometric.nn import GATv2Conv
from torch_geometric.nn.aggr import AttentionalAggregation

from tools.daemon import Json
from tools.learners import Array

WIDTH, HEADS, SOLVERS = 80, 5, 6
SPAN = WIDTH * HEADS


def tensors(graph: Json, tokens: list[str]) -> tuple[Any, Any, Any]:
    nodes = torch.tensor([tokens.index(name) for name in graph["nodes"]])
    edges = torch.tensor(graph["edges"], dtype=torch.long).reshape(-1, 3)
    hot = torch.nn.functional.one_hot(nodes, WIDTH).float()
    return hot, edges[:, :2].T.contiguous(), edges[:, 2:].float()


class Network:
    def __init__(self, layers: int, jumping: bool) -> None:
        self.jumping = jumping
        pooled = WIDTH * (layers + 1 if jumping else 1)
        hidden = (pooled + 1) // 2
        self.layers = [
            GATv2Conv(WIDTH, WIDTH, HEADS, concat=False, edge_dim=1) for _ in range(layers)
        ]
        self.gate = torch.nn.Sequential(torch.nn.Linear(pooled, 1), torch.nn.LeakyReLU())
        self.pool = AttentionalAggregation(self.gate)
        self.head = torch.nn.Sequential(
            torch.nn.Linear(pooled + 1, hidden),
            torch.nn.LeakyReLU(),
            torch.nn.Linear(hidden, hidden),
            torch.nn.LeakyReLU(),
            torch.nn.Linear(hidden, SOLVERS),
        )
        self.whole = torch.nn.ModuleList([*self.layers, self.gate, self.head])

    def in_vsels_order(self) -> list[tuple[Any, Array]]:
        """Each parameter, with the place of each of its numbers in vsel's array."""
        places, start = [], 0
        for layer in self.layers:
            both = start + np.arange(WIDTH * 2 * SPAN).reshape(WIDTH, 2 * SPAN).T
            places += [(layer.lin_l.weight, both[:SPAN]), (layer.lin_r.weight, both[SPAN:])]
            start += both.size
            rest = layer.lin_l.bias, layer.lin_r.bias, layer.att, layer.lin_edge.weight, layer.bias
            for parameter in rest:
                places.append((parameter, start + np.arange(parameter.numel())))
                start += parameter.numel()
        for parameter in [*self.gate.parameters(), *self.head.parameters()]:
            places.append((parameter, start + np.arange(parameter.numel())))
            start += parameter.numel()
        return places

    def load(self, values: Array) -> None:
        for parameter, places in self.in_vsels_order():
            parameter.data = torch.tensor(values[places]).reshape(parameter.shape).contiguous()

    def gradient(self, count: int) -> Array:
        values = np.full(count, np.nan)
        for parameter, places in self.in_vsels_order():
            values[places] = parameter.grad.numpy().reshape(places.shape)
        return values

    def scores(self, graph: tuple[Any, Any, Any]) -> Any:
        outputs, edges, types = [graph[0]], graph[1], graph[2]
        for layer in self.layers:
            outputs.append(torch.nn.functional.leaky_relu(layer(outputs[-1], edges, types)))
        pooled = self.pool(torch.cat(outputs, 1) if self.jumping else outputs[-1])
        return self.head(torch.cat([pooled[0], torch.zeros(1)]))


def loss(scores: Any, number: int, by_cost: bool) -> Any:
    """With the costs of tests/sibyl.c."""
    costs, order = torch.tensor([(5 * s + 3 * number) % 7 for s in range(SOLVERS)]).sort()
    better, worse = torch.triu_indices(SOLVERS, SOLVERS, 1)
    lacks = torch.relu(0.1 * (worse - better) - (scores[order[better]] - scores[order[worse]]))
    return (lacks * (costs[worse] - costs[better] if by_cost else 1)).sum()


def score_all(network: Network, graphs: list[tuple[Any, Any, Any]]) -> None:
    with torch.no_grad():
        for graph in graphs:
            network.scores(graph)


def train_epoch(network: Network, graphs: list[tuple[Any, Any, Any]]) -> None:
    optimiser = torch.optim.Adam(network.whole.parameters(), 1e-3, weight_decay=1e-4)
    for number, graph in enumerate(graphs):
        optimiser.zero_grad()
        loss(network.scores(graph), number, False).backward()
        optimiser.step()


def set_threads(threads: int) -> None:
    torch.set_num_threads(threads)


def walk_with_pysmt(path: Path) -> tuple[Counter[int], int]:
    """How many nodes have each of pySMT's types, with 66 for contexts, and how many links."""
    root = SmtLibParser(reset_env()).get_script_fname(str(path)).get_last_formula()
    types, links, uses = [root.node_type()], [], Counter[Any]()
    numbers, waiting = {root: 0}, [root]
    while waiting:
        parent = waiting.pop()
        for child in parent.args():
            number = numbers.get(child)
            if number is None:
                number = len(types)
                types.append(child.node_type())
                if child.args():
                    numbers[child] = number
                    waiting.append(child)
                elif child.is_symbol():
                    uses[child] += 1
            links.append((numbers[parent], number))
    repeated = [count for count in uses.values() if count > 1]
    return Counter(types + [66] * len(repeated)), len(links) + sum(repeated)


def pysmt_reads(path: Path) -> bool:
    """It lacks some of SMT-LIB, such as a minus of three terms."""
    try:
        walk_with_pysmt(path)
    except (AssertionError, TypeError, PysmtException):
        return False
    return True
