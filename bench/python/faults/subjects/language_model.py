"""Trains a recurrent model of a text, averaging the gradients itself, and resumes once."""
# mypy: allow-subclassing-any, allow-untyped-calls

import torch
import torch.distributed as dist
from torch import nn

import process_group
from corpus import SYMBOLS, Corpus


class Predictor(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(SYMBOLS, width)
        self.memory = nn.GRU(width, width, batch_first=True)
        self.head = nn.Linear(width, SYMBOLS)

    def forward(self, symbols: torch.Tensor, following: torch.Tensor) -> torch.Tensor:
        states, _ = self.memory(self.embedding(symbols))
        return nn.functional.cross_entropy(self.head(states).transpose(1, 2), following)


def share_weights(model: Predictor) -> None:
    for parameter in model.parameters():
        dist.broadcast(parameter.data, 0)


def average_gradients(model: Predictor) -> None:
    gradients = [weights.grad for weights in model.parameters() if weights.grad is not None]
    flat = torch.cat([gradient.flatten() for gradient in gradients])
    dist.all_reduce(flat)
    flat /= dist.get_world_size()
    for gradient, part in zip(gradients, flat.split([each.numel() for each in gradients])):
        gradient.copy_(part.view_as(gradient))


def validate(model: Predictor, corpus: Corpus) -> float:
    losses = []
    with torch.no_grad():
        for symbols, following in corpus.batches(8, 12):
            losses.append(process_group.mean(model(symbols, following).item()))
    return sum(losses) / len(losses)


def train(model: Predictor, rank: int, epochs: range) -> None:
    share_weights(model)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.5, momentum=0.9)
    for epoch in epochs:
        for symbols, following in Corpus(800, seed=10 * epoch + rank).batches(8, 12):
            optimizer.zero_grad()
            loss = model(symbols, following)
            loss.backward()
            average_gradients(model)
            optimizer.step()
        held_out = validate(model, Corpus(300, seed=1000 + rank))
        process_group.log(f"epoch {epoch}: loss {held_out:.3f}")
    if rank == 0:
        torch.save(model.state_dict(), "predictor.pt")
    dist.barrier()


def main() -> None:
    rank = process_group.join()
    train(Predictor(24), rank, range(2))
    resumed = Predictor(24)
    resumed.load_state_dict(torch.load("predictor.pt"))
    train(resumed, rank, range(2, 4))
    process_group.leave()


if __name__ == "__main__":
    main()
