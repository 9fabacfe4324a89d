#include "mesh/run.h"

#include "base/view.h"

#include <inttypes.h>

static pc_backend *backend_of(const pc_mesh_run *run) { return run->workspace->backend; }

void *pc_buffer(pc_mesh_run *run, int slot, int64_t bytes) {
  pc_backend *backend = backend_of(run);
  pc_workspace *workspace = run->workspace;
  pc_held_buffer *held = &workspace->buffers[slot];
  paraconv_error *error = run->team->error;
  held->version = 0;
  bytes = pc_max(bytes, 1);
  if (run->status == PARACONV_OK && held->bytes < bytes) {
    run->status = pc_release_buffer(workspace, held, error);
    if (run->status == PARACONV_OK && run->limit && pc_buffer_bytes(workspace) + bytes > run->limit)
      run->status = PC_FAIL(error, PARACONV_OUT_OF_MEMORY,
                            "A mesh does not go through the GPU in tiles, and this one needs more "
                            "than the %" PRId64 " MiB that it may use.",
                            run->limit >> 20);
    void *memory = NULL;
    if (run->status == PARACONV_OK)
      run->status = backend->table->allocate(backend, bytes, &memory, error);
    if (run->status == PARACONV_OK)
      *held = (pc_held_buffer){memory, bytes, 0};
  }
  return run->status == PARACONV_OK ? held->memory : NULL;
}

void pc_copy_view(pc_mesh_run *run, const paraconv_view *from, const paraconv_view *to) {
  if (run->status != PARACONV_OK || pc_box_empty(&from->box))
    return;
  run->status = backend_of(run)->table->copy(&run->lane, from, to, run->team->error);
  if (from->memory == PARACONV_MEMORY_HOST && to->memory == PARACONV_MEMORY_DEVICE)
    run->uploaded += pc_view_bytes(from);
}

static paraconv_view bytes_at(const void *data, int64_t bytes, paraconv_memory memory) {
  paraconv_view view =
      paraconv_dense_view((void *)data, PARACONV_UINT8, (paraconv_box){{0}, {bytes, 1, 1}}, 1);
  view.memory = memory;
  return view;
}

void *pc_table(pc_mesh_run *run, int slot, const void *host, int64_t bytes, uint64_t version) {
  const paraconv_memory memory = backend_of(run)->table->memory;
  pc_held_buffer *held = &run->workspace->buffers[slot];
  if (memory == PARACONV_MEMORY_HOST || !host)
    return (void *)host;
  if (version && held->version == version)
    return held->memory;
  const paraconv_view from = bytes_at(host, bytes, PARACONV_MEMORY_HOST);
  const paraconv_view to = bytes_at(pc_buffer(run, slot, bytes), bytes, memory);
  pc_copy_view(run, &from, &to);
  held->version = run->status == PARACONV_OK ? version : 0;
  return to.data;
}

paraconv_status pc_download(pc_mesh_run *run, void *host, const void *from, int64_t bytes) {
  const paraconv_view there = bytes_at(from, bytes, backend_of(run)->table->memory);
  const paraconv_view here = bytes_at(host, bytes, PARACONV_MEMORY_HOST);
  pc_copy_view(run, &there, &here);
  return run->status;
}

pc_places pc_places_for_steps(pc_mesh_run *run) {
  const paraconv_mesh *mesh = run->mesh;
  pc_places places = mesh->binding.places;
  for (int a = 0; a < 3; a++)
    places.x[a] = pc_table(run, PC_X_SLOTS + a, places.x[a], places.count * 8, mesh->version);
  places.layer =
      pc_table(run, PC_LAYER_SLOT, places.layer, places.count * 4,
               places.layer == mesh->places.layer ? mesh->version : mesh->binding.version);
  return places;
}

void pc_run_step(pc_mesh_run *run, pc_mesh_step step, const void *arguments, int64_t items) {
  if (run->status == PARACONV_OK && items > 0)
    run->status = backend_of(run)->table->mesh(&run->lane, &(pc_mesh_call){step, arguments, items},
                                               run->team->error);
}

paraconv_status pc_tell_progress(pc_mesh_run *run) {
  if (run->status == PARACONV_OK)
    run->status = pc_tell_job(run->job, run->progress, run->team->error);
  return run->status;
}

paraconv_status pc_swap_rows(pc_mesh_run *run, const pc_link *link, bool back, bool adds, int bits,
                             double *rows) {
  pc_team *team = run->team;
  if (team->transport.ranks == 1)
    return run->status;
  pc_arena mark = team->scratch;
  const int64_t counts[2] = {link->route.sent, link->route.received};
  const int32_t *lists[2] = {link->sent, link->received};
  const int64_t going = counts[back] << bits, coming = counts[!back] << bits;
  double *ends[2] = {NULL, NULL};
  PC_NEW(&team->scratch, ends[back], going);
  PC_NEW(&team->scratch, ends[!back], coming);
  double *packed = pc_buffer(run, PC_SPARE_SLOTS, going * 8);
  PC_RUN(run, move, going, .from = rows, .to = packed, .bits = bits,
         .from_rows = pc_table(run, PC_SPARE_SLOTS + 1, lists[back], counts[back] * 4, 0));
  PC_TRY(pc_download(run, ends[back], packed, going * 8));
  PC_TRY(pc_route_move(team, &link->route, back, INT64_C(8) << bits, ends[0], ends[1]));
  PC_RUN(run, move, coming, .from = pc_table(run, PC_SPARE_SLOTS, ends[!back], coming * 8, 0),
         .to = rows, .bits = bits, .adds = adds,
         .to_rows = pc_table(run, PC_SPARE_SLOTS + 1, lists[!back], counts[!back] * 4, 0));
  pc_arena_release(&team->scratch, mark);
  return run->status;
}
