"""Points on interleaved spirals, and a network that tells their arms apart."""
# mypy: allow-subclassing-any, allow-untyped-calls

import math

import torch
from torch import nn
from torch.utils.data import Dataset

ARMS = 3


class Spirals(Dataset[tuple[torch.Tensor, int]]):
    def __init__(self, length: int) -> None:
        self.length = length

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        arm = index % ARMS
        radius = index / self.length
        angle = 4 * radius + 2 * math.pi * arm / ARMS
        return torch.tensor([radius * math.cos(angle), radius * math.sin(angle)]), arm


class Network(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = nn.Linear(2, width)
        self.blocks = nn.ModuleList(nn.Linear(width, width) for _ in range(2))
        self.last = nn.Linear(width, ARMS)

    def forward(self, points: torch.Tensor) -> torch.Tensor:
        hidden = self.first(points)
        for block in self.blocks:
            hidden = hidden + torch.relu(block(hidden))
        scores: torch.Tensor = self.last(hidden)
        return scores
