"""Trains a classifier with DistributedDataParallel, with a loader's worker and checkpoints."""
# mypy: allow-untyped-calls

import torch
import torch.distributed as dist
from torch.nn.functional import cross_entropy
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, DistributedSampler

import process_group
from spirals import Network, Spirals


class Trainer:
    def __init__(self, rank: int) -> None:
        self.rank = rank
        self.network = Network(32)
        self.model = DistributedDataParallel(self.network)
        self.optimizer = torch.optim.Adam(self.model.parameters(), lr=0.01)
        training, held_out = Spirals(768), Spirals(192)
        self.sampler: DistributedSampler[int] = DistributedSampler(training)
        self.training = DataLoader(training, 32, sampler=self.sampler, num_workers=1)
        self.held_out = DataLoader(held_out, 32, sampler=DistributedSampler(held_out, shuffle=False))

    def train(self, epoch: int) -> None:
        self.model.train()
        self.sampler.set_epoch(epoch)
        for points, arms in self.training:
            self.optimizer.zero_grad()
            loss = cross_entropy(self.model(points), arms)
            loss.backward()
            self.optimizer.step()
        dist.barrier()

    def evaluate(self) -> float:
        self.model.eval()
        right = seen = 0
        with torch.no_grad():
            for points, arms in self.held_out:
                right += int((self.network(points).argmax(1) == arms).sum())
                seen += len(arms)
        return process_group.mean(right / seen)

    def save(self, epoch: int) -> None:
        if self.rank == 0:
            torch.save({"epoch": epoch, "weights": self.network.state_dict()}, "checkpoint.pt")
        dist.barrier()


def main() -> None:
    trainer = Trainer(process_group.join())
    for epoch in range(3):
        trainer.train(epoch)
        accuracy = trainer.evaluate()
        process_group.log(f"epoch {epoch}: accuracy {accuracy:.3f}")
        trainer.save(epoch)
    process_group.leave()


if __name__ == "__main__":
    main()
