/* A global plan's job among ranks. */
#include "parallel/shares.h"

#include "base/view.h"
#include "parallel/buffers.h"

#include <string.h>

paraconv_box pc_share_of(const paraconv_plan *plan, int32_t rank, int32_t ranks) {
  const pc_cutoff *cutoff = pc_cutoff_of(&plan->program);
  pc_cutoff none = {0}; /* which leaves whole rows to each rank */
  for (int axis = 0; axis < 3; axis++)
    none.axes[axis].size = plan->lattice.edge[axis].size;
  return pc_pencils_of(cutoff ? cutoff : &none, rank, ranks).stage[0].box;
}

paraconv_status paraconv_plan_share(const paraconv_plan *plan, int32_t rank, int32_t ranks,
                                    paraconv_box *box, paraconv_error *error) {
  pc_clear_message(error);
  if (!plan || !box || !pc_is_global(&plan->program) || rank < 0 || rank >= ranks)
    return PC_FAIL(error, PARACONV_INVALID,
                   "A share needs a global plan, one of the ranks, and a place for the box.");
  const paraconv_box share = pc_share_of(plan, rank, ranks);
  *box = pc_box_to_user(&plan->lattice, &share);
  return PARACONV_OK;
}

typedef struct sharing {
  pc_mover *mover;
  pc_job *job;
  paraconv_view asked[PC_MOST_FIELDS], stand_ins[PC_MOST_FIELDS];
  bool deals; /* some rank's box is not its share */
} sharing;

/* Collective. A rank computes what any of them wants. */
static paraconv_status join_wishes(sharing *work, bool has_share, paraconv_error *error) {
  int64_t unwanted[PC_MOST_FIELDS] = {has_share};
  for (pc_id id = 1; id < PC_MOST_FIELDS; id++)
    unwanted[id] = !(work->job->wanted >> id & 1);
  PC_TRY(pc_minimum(work->mover->transport, unwanted, PC_MOST_FIELDS, error));
  work->deals = !unwanted[0];
  for (pc_id id = 1; id < PC_MOST_FIELDS; id++)
    work->job->wanted |= (pc_ids)!unwanted[id] << id;
  return PARACONV_OK;
}

static paraconv_status place_outputs(sharing *work, const paraconv_box *share,
                                     paraconv_error *error) {
  pc_job *job = work->job;
  if (work->deals && (job->range_count || job->tally_count))
    return PC_FAIL(error, PARACONV_INVALID,
                   "With a global plan, ranges and tallies need each rank's box to be its "
                   "paraconv_plan_share.");
  job->box = *share;
  PC_EACH_FIELD(&job->plan->program, PC_OUTPUT) {
    const pc_field *field = &job->plan->program.fields[id];
    paraconv_view *output = &job->outputs[id], *stand_in = &work->stand_ins[id];
    if (!(job->wanted >> id & 1) ||
        (!work->deals && output->data && pc_check_apart(job, id, NULL) == PARACONV_OK))
      continue;
    work->asked[id] = *output;
    *output = (paraconv_view){0};
    if (pc_box_empty(share) || job->tallies[id])
      continue;
    if (field->tallied)
      return PC_FAIL(error, PARACONV_INVALID, "Other ranks want the %s, but this one does not.",
                     field->name);
    *stand_in = paraconv_dense_view(NULL, field->type, *share, field->components);
    stand_in->memory = work->asked[id].memory;
    job->any_on_host |= stand_in->memory == PARACONV_MEMORY_HOST;
    PC_TRY(pc_buffer_allocate(work->mover->context, work->mover->stream, stand_in, error));
    *output = *stand_in;
  }
  return PARACONV_OK;
}

static paraconv_status deal_out(sharing *work, paraconv_error *error) {
  pc_mover *mover = work->mover;
  PC_EACH_FIELD(&work->job->plan->program, PC_OUTPUT) {
    const pc_move move = {work->stand_ins[id], {work->asked[id]}, work->asked[id].data != NULL};
    if (work->deals && work->job->wanted >> id & 1)
      PC_TRY(pc_move_field(mover, &move, error));
    else if (move.count)
      PC_TRY(pc_buffer_copy(mover->context, mover->stream, &move.from, move.to, error));
  }
  return PARACONV_OK;
}

static paraconv_status run(sharing *work, paraconv_report *report, paraconv_error *error) {
  pc_mover *mover = work->mover;
  pc_job *job = work->job;
  const paraconv_box share = pc_share_of(job->plan, mover->partners.rank, mover->partners.ranks);
  PC_TRY(join_wishes(work,
                     memcmp(&share, &job->box, sizeof share) == 0 ||
                         (pc_box_empty(&share) && pc_box_empty(&job->box)),
                     error));
  PC_TRY_TOGETHER(mover->transport, place_outputs(work, &share, error));
  job->partners = &mover->partners;
  for (int32_t *count = &job->partners->sharers; *count < job->partners->ranks; ++*count) {
    const paraconv_box box = pc_share_of(job->plan, *count, job->partners->ranks);
    if (pc_box_empty(&box))
      break;
  }
  PC_TRY(pc_finish_moves(
      mover, job->wanted ? pc_execute(mover->context, job, report, error) : PARACONV_OK, error));
  return pc_finish_moves(mover, deal_out(work, error), error);
}

paraconv_status pc_execute_shares(pc_mover *mover, pc_job *job, paraconv_report *report,
                                  paraconv_error *error) {
  sharing work = {.mover = mover, .job = job};
  const paraconv_status status = run(&work, report, error);
  for (pc_id id = 0; id < PC_MOST_FIELDS; id++)
    pc_buffer_release(mover->context, mover->stream, &work.stand_ins[id]);
  return status;
}
