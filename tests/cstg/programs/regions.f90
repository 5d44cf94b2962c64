! As regions.c.
subroutine relax()
    use mpi
    integer :: error
    !$omp parallel num_threads(1)
    call MPI_Barrier(MPI_COMM_SELF, error)
    !$omp end parallel
    !$omp parallel num_threads(1)
    call MPI_Barrier(MPI_COMM_SELF, error)
    !$omp end parallel
end subroutine

program regions
    use mpi
    integer :: error
    call MPI_Init(error)
    call relax()
    !$omp parallel num_threads(1)
    call MPI_Barrier(MPI_COMM_SELF, error)
    !$omp end parallel
    call MPI_Finalize(error)
end program
