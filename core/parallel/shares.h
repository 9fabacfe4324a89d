/* A global plan's job among ranks: each computes its share, and the results are dealt out. */
#ifndef PARACONV_SHARES_H
#define PARACONV_SHARES_H

#include "parallel/moves.h"

/* In the engine's terms. */
paraconv_box pc_share_of(const paraconv_plan *plan, int32_t rank, int32_t ranks);

/* Collective. The job's inputs cover the rank's share. */
paraconv_status pc_execute_shares(pc_mover *mover, pc_job *job, paraconv_report *report,
                                  paraconv_error *error);

#endif
