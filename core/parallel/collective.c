/* One job on a field that is spread over ranks. Boxes are in the engine's terms throughout. */
#include "base/view.h"
#include "parallel/buffers.h"
#include "parallel/shares.h"

#include <stdlib.h>

/* What a rank tells the others: each piece of an input that it has, or with id 0 its box. */
typedef struct notice {
  pc_id id;
  paraconv_piece piece;
} notice;

typedef struct collective {
  const paraconv_transport *transport;
  paraconv_context *context;
  pc_job job;
  notice *own, *all;
  int64_t own_count, count;
  paraconv_piece *pieces; /* of one input at a time */
  paraconv_need *needs;
  paraconv_halos *halos;
  paraconv_view stand_ins[PC_MOST_FIELDS],
      replaced[PC_MOST_FIELDS]; /* outputs that overlap an input */
} collective;

/* The job's box, and what Crop has taken from beside it. */
static paraconv_box owned_box(const pc_job *job) {
  const paraconv_box *outputs = &job->plan->output_domain,
                     domain = pc_lattice_box(&job->plan->lattice);
  paraconv_box box = job->box;
  for (int axis = 0; axis < 3 && !pc_box_empty(&job->box); axis++) {
    box.begin[axis] = box.begin[axis] == outputs->begin[axis] ? 0 : box.begin[axis];
    box.end[axis] = box.end[axis] == outputs->end[axis] ? domain.end[axis] : box.end[axis];
  }
  return box;
}

/* How far the views that hold all of a box continue the components before `next`. */
typedef struct continuation {
  const pc_sources *input;
  const paraconv_box *box;
  int64_t next, *reached;
} continuation;

static bool continue_components(void *user, int64_t index) {
  const continuation *state = user;
  const paraconv_view *view = &state->input->sources[index].view;
  if (view->first_component <= state->next && pc_box_contains(&view->box, state->box))
    *state->reached = pc_max(*state->reached, view->first_component + view->components);
  return false;
}

static paraconv_status check_components(const pc_sources *input, const paraconv_box *box,
                                        paraconv_error *error) {
  for (int64_t next = 0, reached = 0; next < input->field->components; next = reached) {
    pc_search_sources(input, box, input->count, continue_components,
                      &(continuation){input, box, next, &reached});
    if (reached == next)
      return PC_FAIL(error, PARACONV_INVALID,
                     "No view of the %s has component %d over the box of its first component.",
                     input->field->name, (int)next);
  }
  return PARACONV_OK;
}

static paraconv_status write_notices(collective *state, paraconv_error *error) {
  const pc_job *job = &state->job;
  const int32_t rank = state->transport->rank;
  int64_t most = 1;
  PC_EACH_FIELD(&job->plan->program, PC_INPUT) { most += job->inputs[id].count; }
  state->own = calloc((size_t)most, sizeof *state->own);
  if (!state->own)
    return PC_NO_MEMORY(error, "the list of views");
  state->own[state->own_count++].piece = (paraconv_piece){rank, job->box, job->box};
  const paraconv_box owned = owned_box(job);
  PC_EACH_FIELD(&job->plan->program, PC_INPUT) {
    for (int64_t i = 0; i < job->inputs[id].count; i++) {
      const paraconv_view *view = &job->inputs[id].sources[i].view;
      if (view->first_component > 0)
        continue;
      PC_TRY(check_components(&job->inputs[id], &view->box, error));
      state->own[state->own_count++] =
          (notice){id, {rank, pc_box_intersection(&view->box, &owned), view->box}};
    }
  }
  return PARACONV_OK;
}

static paraconv_status list_needs(collective *state, int64_t *count, paraconv_error *error) {
  const paraconv_plan *plan = state->job.plan;
  state->pieces = malloc((size_t)state->count * sizeof *state->pieces);
  state->needs =
      malloc((size_t)state->transport->ranks * PARACONV_MAX_SOURCE_BOXES * sizeof *state->needs);
  if (!state->pieces || !state->needs)
    return PC_NO_MEMORY(error, "the plan of the halo exchange");
  for (const notice *each = state->all; each < state->all + state->count; each++) {
    pc_source_box boxes[PARACONV_MAX_SOURCE_BOXES];
    int found = !each->id;
    if (found && pc_is_global(&plan->program))
      boxes->box = pc_share_of(plan, each->piece.rank, state->transport->ranks);
    else if (found)
      found = pc_plan_sources(plan, &each->piece.owned, boxes);
    for (int i = 0; i < found; i++)
      state->needs[(*count)++] = (paraconv_need){each->piece.rank, boxes[i].box};
  }
  return PARACONV_OK;
}

static bool note_last(void *user, int64_t index) {
  *(int64_t *)user = pc_max(*(int64_t *)user, index);
  return false;
}

/* Backwards, because the first view counts where they overlap. */
static paraconv_status pack(const collective *state, const pc_sources *input,
                            const paraconv_view *buffer, paraconv_error *error) {
  for (int64_t end = input->count, last = -1;; end = last, last = -1) {
    pc_search_sources(input, &buffer->box, end, note_last, &last);
    if (last < 0)
      return PARACONV_OK;
    PC_TRY(pc_buffer_copy(state->context, state->job.given.stream, &input->sources[last].view,
                          buffer, error));
  }
}

/* Views count in this order: what the rank owns, what it receives, and then its ghost layers. */
static paraconv_status add_transfers(collective *state, const pc_field *field, pc_sources *input,
                                     const paraconv_transfer *transfers, int64_t count,
                                     paraconv_error *error) {
  pc_source *given = input->sources,
            *sources = calloc((size_t)(2 * input->count + count + 1), sizeof *sources);
  if (!sources)
    return PC_NO_MEMORY(error, "the list of views");
  const paraconv_box owned = owned_box(&state->job);
  int64_t used = 0;
  for (int64_t i = 0; i < input->count; i++)
    if (pc_boxes_meet(&given[i].view.box, &owned)) {
      const paraconv_box box = pc_box_intersection(&given[i].view.box, &owned);
      sources[used++].view = pc_view_crop(&given[i].view, &box);
    }
  paraconv_status status = PARACONV_OK;
  for (int64_t t = 0; t < count && status == PARACONV_OK; t++) {
    paraconv_view buffer;
    status = pc_halos_reserve(state->halos, &transfers[t], field->type, field->components, &buffer,
                              error);
    if (transfers[t].to_rank == state->transport->rank) {
      sources[used++].view = buffer;
      state->job.any_on_host = true;
    } else if (status == PARACONV_OK) {
      status = pack(state, input, &buffer, error);
    }
  }
  for (int64_t i = 0; i < input->count; i++)
    if (!pc_box_contains(&owned, &given[i].view.box))
      sources[used++].view = given[i].view;
  free(given);
  free(input->tree);
  *input = (pc_sources){field, sources, used, NULL};
  return status == PARACONV_OK ? pc_index_sources(input, error) : status;
}

static paraconv_status pack_halos(collective *state, paraconv_error *error) {
  const pc_program *program = &state->job.plan->program;
  int64_t need_count = 0;
  PC_TRY(list_needs(state, &need_count, error));
  PC_TRY(paraconv_halos_create(state->transport->rank, &state->halos, error));
  PC_EACH_FIELD(program, PC_INPUT) {
    int64_t piece_count = 0, count = 0;
    for (int64_t i = 0; i < state->count; i++)
      if (state->all[i].id == id)
        state->pieces[piece_count++] = state->all[i].piece;
    paraconv_transfer *transfers = NULL;
    PC_TRY(paraconv_exchange_plan(state->pieces, piece_count, state->needs, need_count,
                                  state->transport->rank, &transfers, &count, error));
    const paraconv_status status =
        add_transfers(state, &program->fields[id], &state->job.inputs[id], transfers, count, error);
    paraconv_exchange_free(transfers);
    PC_TRY(status);
  }
  return PARACONV_OK;
}

static paraconv_status execute_apart(collective *state, paraconv_report *report,
                                     paraconv_error *error) {
  pc_job *job = &state->job;
  PC_EACH_FIELD(&job->plan->program, PC_OUTPUT) {
    if (pc_check_apart(job, id, NULL) == PARACONV_OK)
      continue;
    paraconv_view *output = &job->outputs[id], *stand_in = &state->stand_ins[id];
    *stand_in = paraconv_dense_view(NULL, output->type, output->box, output->components);
    stand_in->memory = output->memory;
    PC_TRY(pc_buffer_allocate(state->context, job->given.stream, stand_in, error));
    state->replaced[id] = *output;
    *output = *stand_in;
  }
  return pc_execute(state->context, job, report, error);
}

static paraconv_status replace_inputs(collective *state, paraconv_error *error) {
  for (pc_id id = 0; id < PC_MOST_FIELDS; id++)
    if (state->replaced[id].data)
      PC_TRY(pc_buffer_copy(state->context, state->job.given.stream, &state->stand_ins[id],
                            &state->replaced[id], error));
  return PARACONV_OK;
}

static paraconv_status compare_plans(const paraconv_transport *transport, const paraconv_plan *plan,
                                     paraconv_error *error) {
  const int64_t own = (int64_t)(pc_plan_hash(plan) >> 1);
  int64_t least[2] = {own, -own};
  PC_TRY(pc_minimum(transport, least, 2, error));
  return least[0] == -least[1]
             ? PARACONV_OK
             : PC_FAIL(error, PARACONV_INVALID,
                       "The ranks' plans differ. Make each from the same kernel and options, "
                       "with the whole grid as the domain.");
}

static paraconv_status run(collective *state, const paraconv_plan *plan, const paraconv_job *job,
                           paraconv_report *report, paraconv_error *error) {
  const paraconv_transport *transport = state->transport;
  PC_TRY_TOGETHER(transport, state->context && plan ? PARACONV_OK
                                                    : PC_FAIL(error, PARACONV_INVALID,
                                                              "The context or the plan is NULL."));
  PC_TRY_TOGETHER(transport, report ? pc_write_struct(report, &(const paraconv_report){.gpu = -1},
                                                      sizeof *report, "report", error)
                                    : PARACONV_OK);
  PC_TRY(compare_plans(transport, plan, error));
  PC_TRY_TOGETHER(transport, pc_job_take(&state->job, plan, job, true, error));
  PC_TRY_TOGETHER(transport, write_notices(state, error));
  void *notices = NULL;
  PC_TRY(paraconv_gather(transport, state->own, state->own_count * (int64_t)sizeof(notice),
                         &notices, &state->count, error));
  state->all = notices;
  state->count /= (int64_t)sizeof(notice);
  PC_TRY_TOGETHER(transport, pack_halos(state, error));
  pc_mover mover = pc_mover_of(transport, state->context, state->job.given.stream);
  PC_TRY(paraconv_halos_exchange(transport, state->halos, mover.bytes, error));
  paraconv_report ours = {sizeof ours, .gpu = -1}, *found = report ? &ours : NULL;
  if (pc_is_global(&plan->program)) {
    PC_TRY(pc_execute_shares(&mover, &state->job, found, error));
  } else {
    PC_TRY_TOGETHER(transport, execute_apart(state, found, error));
    PC_TRY_TOGETHER(transport, replace_inputs(state, error));
  }
  ours.bytes_sent = mover.bytes[0], ours.bytes_received = mover.bytes[1];
  return report ? pc_write_struct(report, &ours, sizeof ours, "report", error) : PARACONV_OK;
}

paraconv_status paraconv_execute_collective(const paraconv_transport *transport,
                                            paraconv_context *context, const paraconv_plan *plan,
                                            const paraconv_job *job, paraconv_report *report,
                                            paraconv_error *error) {
  paraconv_error own = {""}; /* other ranks may want the message */
  collective state = {.transport = transport, .context = context};
  const paraconv_status status = run(&state, plan, job, report, &own);
  for (pc_id id = 0; id < PC_MOST_FIELDS; id++)
    pc_buffer_release(context, state.job.given.stream, &state.stand_ins[id]);
  paraconv_halos_destroy(state.halos);
  paraconv_gather_free(state.all);
  free(state.needs);
  free(state.pieces);
  free(state.own);
  pc_job_release(&state.job);
  if (error)
    *error = own;
  return status;
}
