// What adit-standin and the unit tests have in place of gpu/backends.c.
//
// BeamHash III is replayed, on the CPU too: the header 00 01 ... 1f has 8 solutions, under the nonces
// 0000000000000000 to 0000000000000002, and any other search finds nothing, at once. A search of
// BeamHash II or Equihash 144,5 lasts until it is cancelled.
//
// The GPUs are the files 0, 1, 2 ... in the folder $ADIT_STANDIN_GPUS. GPU n is at 0000:0n:00.0, has the UUID
// GPU-0000000n-0000-0000-0000-000000000000, and runs a host solver. Its file is read afresh for each search.
// Deleting the file takes the card off the bus. With "once" after the word, the card is good again
// afterwards:
//
//     good     works
//     small    has 512 MiB, too little for any layout
//     foreign  refuses to launch, as a card does that the build has no code for
//     greedy   needs all of its shared memory for the wide layout
//     mute     blocks the driver as it is opened
//     broken   reports an error as it is opened
//     ancient  says who it is as it is opened, and that it is not supported
//     hang     never finishes a search
//     stuck    never finishes building a solver
//     crash    reports a launch failure as it builds a solver
//     corrupt  finds its DAG wrong as it builds a solver
//     babble   sends the daemon nonsense
//     hold     makes the file N.held, and finishes its search only once its process has been sent SIGTERM
//     slow    takes half a second for each search
//     fail     reports an illegal address, which spoils everything else in its process at once
//     brittle  fails straight after its second search with a result; the first is its known-answer test
//     lie      adds a false result to each search
//     rot      spoils all results of the solvers that were built before, as a damaged DAG does
//     smear    overlaps its searches, and spoils the results of each that follows another
//     blind    finds nothing
//
// A file N.model, such as "3912 GTX 1650", gives GPU N its memory in MiB and its name.
// While that folder has a file 0.slow-disk, each fsync takes two seconds.
#pragma once

#include "gpu/solver.h"

extern const struct solver_ops replayed_beamhash3, endless_search, fake_gpu_wide, fake_gpu_lean;
