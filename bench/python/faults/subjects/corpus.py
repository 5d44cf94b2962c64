"""A made-up text, dealt to the ranks in batches of windows."""

from collections.abc import Iterator

import torch

SYMBOLS = 16


class Corpus:
    def __init__(self, length: int, seed: int) -> None:
        random = torch.Generator().manual_seed(seed)
        steps = torch.randint(1, 4, (length,), generator=random)
        self.text = steps.cumsum(0) % SYMBOLS

    def batches(self, size: int, window: int) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        windows = self.text.unfold(0, window + 1, window)
        for start in range(0, len(windows) - size + 1, size):
            batch = windows[start:start + size]
            yield batch[:, :-1], batch[:, 1:]
