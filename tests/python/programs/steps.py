import sys
from mpi4py import MPI
world = MPI.COMM_WORLD
steps, odd = int(sys.argv[1]), int(sys.argv[2])
class Solver:
    def residual(self, step):
        if world.rank == odd and step == 3:
            return self.restart()  # the fallback
        return world.allreduce(1.0 / (step + 1))
    def restart(self):
        MPI.COMM_SELF.Barrier()
        return world.allreduce(0.0)
for step in range(steps):
    Solver().residual(step)
