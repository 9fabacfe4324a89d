#include "cloud.h"

void set_sigma(cloud *c, double sigma) {
  for (int a = 0; a < 3; a++)
    c->kernel.sigma[a] = c->kernel.width[a] = sigma;
}

static cloud new_cloud(int64_t count, int64_t components, double sigma) {
  cloud c = {count,
             components,
             SCRATCH(double, 3 * count),
             SCRATCH(double, count),
             .values = SCRATCH(double, count *components),
             .kernel = {sizeof c.kernel, PARACONV_GAUSSIAN, PARACONV_WORLD}};
  set_sigma(&c, sigma);
  for (int64_t i = 0; i < count * components; i++)
    c.values[i] = random_real(-1, 1);
  return c;
}

cloud graded_cloud(int64_t count, int dimensions, double grading, int64_t components,
                   double sigma) {
  cloud c = new_cloud(count, components, sigma);
  for (int64_t i = 0; i < count; i++) {
    double size = 1;
    for (int a = 0; a < dimensions; a++) {
      const double even = random_real(0, 1), spacing = pow(grading, even);
      c.positions[3 * i + a] = grading == 1 ? even : (spacing - 1) / (grading - 1);
      size *= spacing;
    }
    c.sizes[i] = (float)size;
  }
  return c;
}

cloud globe_cloud(int64_t count, int64_t components, double sigma) {
  cloud c = new_cloud(count, components, sigma);
  c.mesh.on_globe = 1;
  for (int64_t i = 0; i < count; i++) {
    const double latitude = random_real(-M_PI / 2, M_PI / 2), longitude = random_real(0, 2 * M_PI);
    c.positions[3 * i] = cos(latitude) * cos(longitude);
    c.positions[3 * i + 1] = cos(latitude) * sin(longitude);
    c.positions[3 * i + 2] = sin(latitude);
    c.sizes[i] = (float)cos(latitude);
  }
  return c;
}

outcome new_outcome(const cloud *c) {
  outcome out = {.report = {.struct_size = sizeof out.report}};
  for (int i = 0; i < LENGTH(out.arrays); i++)
    out.arrays[i] = SCRATCH(double, 2 * c->components * c->count + 1);
  return out;
}

static paraconv_status execute(const paraconv_transport *transport, paraconv_context *context,
                               paraconv_mesh *mesh, const paraconv_plan *plan, const cloud *c,
                               outcome *out) {
  const paraconv_box box = {{0}, {c->count, 1, 1}};
  const paraconv_view input = paraconv_dense_view(c->values, PARACONV_FLOAT64, box, c->components);
  const paraconv_view weight = paraconv_dense_view(c->weights, PARACONV_FLOAT64, box, 1);
  paraconv_plan_info info = {.struct_size = sizeof info};
  paraconv_plan_describe(plan, &info, NULL);
  paraconv_output outputs[LENGTH(out->arrays)];
  CHECK(info.output_count <= LENGTH(outputs));
  for (int i = 0; i < info.output_count; i++)
    outputs[i] = (paraconv_output){
        info.outputs[i].name,
        paraconv_dense_view(out->arrays[i], PARACONV_FLOAT64, box, info.outputs[i].components)};
  const paraconv_job job = {sizeof job,         box,
                            {&input, 1},        {&weight, c->weights != NULL},
                            .outputs = outputs, .output_count = info.output_count};
  return paraconv_mesh_execute(transport, context, mesh, plan, &job, &out->report, &out->error);
}

void filter_among(const paraconv_transport *transport, paraconv_context *context, const cloud *c,
                  outcome *out) {
  paraconv_mesh_options samples = c->mesh;
  samples.struct_size = sizeof samples;
  samples.count = c->count;
  samples.positions = c->positions, samples.sizes = c->sizes, samples.levels = c->levels;
  paraconv_plan_options options = c->plan;
  options.struct_size = sizeof options;
  options.input_type = options.weight_type = PARACONV_FLOAT64;
  options.components = c->components;
  options.weighted = c->weights != NULL;
  paraconv_mesh *mesh = NULL;
  paraconv_kernel *kernel = NULL;
  paraconv_plan *plan = NULL;
  out->status = paraconv_mesh_create(transport, context, &samples, &mesh, &out->error);
  if (out->status == PARACONV_OK)
    out->status = paraconv_kernel_create(&c->kernel, &kernel, &out->error);
  if (out->status == PARACONV_OK)
    out->status =
        paraconv_mesh_plan_create(mesh, kernel, &options, c->east_north, &plan, &out->error);
  if (out->status == PARACONV_OK)
    out->status = execute(transport, context, mesh, plan, c, out);
  paraconv_plan_destroy(plan);
  paraconv_kernel_destroy(kernel);
  paraconv_mesh_destroy(mesh);
}

outcome filtered(const cloud *c) {
  outcome out = new_outcome(c);
  filter_among(NULL, shared_context(), c, &out);
  CHECK_THAT(out.status == PARACONV_OK, "%s", out.error.message);
  CHECK((out.report.gpu >= 0) == on_gpu());
  return out;
}
