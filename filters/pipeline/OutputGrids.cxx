#include "pipeline/OutputGrids.h"

#include "blocks/Failure.h"

#include <vtkDataSetAttributes.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>
#include <vtkUnsignedCharArray.h>

#include <utility>

namespace paraconv {
namespace {

const char *GhostName() { return vtkDataSetAttributes::GhostArrayName(); }

vtkDataArray *PointCoordinates(vtkDataObject *grid) {
  return vtkStructuredGrid::SafeDownCast(grid)->GetPoints()->GetData();
}

bool IsInEveryBlock(const ArrayInfo &array, const std::vector<Member> &members) {
  return std::all_of(members.begin(), members.end(), [&](const Member &member) {
    const ArrayInfo *other = member.Source->Find(array.Centering, array.Name);
    return other && TypeOf(other->VtkType) == TypeOf(array.VtkType) &&
           other->Components == array.Components;
  });
}

// For strings, variants and bits, which have no view.
vtkSmartPointer<vtkAbstractArray> CutByTuples(vtkAbstractArray *array, const Box &from,
                                              const Box &to) {
  auto cut = vtk::TakeSmartPointer(array->NewInstance());
  cut->SetNumberOfComponents(array->GetNumberOfComponents());
  cut->SetNumberOfTuples(Volume(to));
  if (cut->GetNumberOfTuples() != Volume(to))
    throw std::bad_alloc();
  ForEachRow(to, [&](int64_t y, int64_t z) {
    for (int64_t x = to.begin[0]; x < to.end[0]; x++)
      cut->SetTuple(IndexIn(to, x, y, z), IndexIn(from, x, y, z), array);
  });
  return cut;
}

vtkSmartPointer<vtkDataArray> AxisOver(const Geometry &grid, int axis, const Box &box,
                                       vtkDataArray *like) {
  auto array = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(like->GetDataType()));
  array->SetName(like->GetName());
  for (int64_t i = box.begin[axis]; i < box.end[axis]; i++)
    array->InsertNextTuple1(grid.Coordinates[axis][i - grid.Domain.begin[axis]]);
  return array;
}

void MarkDuplicates(unsigned char *ghosts, const Box &held, const Box &owned) {
  ForEachRow(held, [&](int64_t y, int64_t z) {
    unsigned char *row = ghosts + IndexIn(held, held.begin[0], y, z);
    const Box kept = Intersection(owned, {{held.begin[0], y, z}, {held.end[0], y + 1, z + 1}});
    const auto mark = [](unsigned char &flags) { flags |= vtkDataSetAttributes::DUPLICATECELL; };
    unsigned char *first = row + (IsEmpty(kept) ? 0 : kept.begin[0] - held.begin[0]);
    std::for_each(row, first, mark);
    std::for_each(first + Size(kept, 0), row + Size(held, 0), mark);
  });
}

} // namespace

OutputGrids::OutputGrids(const Layout &layout, const FilterSpec &spec, Local &local,
                         std::array<std::set<std::string>, 2> replaced)
    : Shape(layout), Spec(spec), Here(local), Replaced(std::move(replaced)) {
  for (const paraconv_centering centering : Centerings)
    for (size_t i = 0; i < layout.Members().size() && !this->Growths[centering].Routes; i++)
      if (layout.Grows(i, centering))
        this->PlanGrowth(centering);
}

bool OutputGrids::Passes(paraconv_centering centering, const std::string &name) const {
  return this->Spec.Passes(centering, name) && this->Replaced[centering].count(name) == 0;
}

void OutputGrids::PlanGrowth(paraconv_centering centering) {
  Growth &growth = this->Growths[centering];
  const Halo &halo = growth.Routes.emplace(this->Shape, centering, this->Here.Rank, [&](size_t i) {
    const Box box = this->Shape.Samples(this->Shape.Output(i).Held, centering);
    return std::vector<Box>(this->Shape.Grows(i, centering) ? 1 : 0, box);
  });
  const std::vector<Member> &members = this->Shape.Members();
  const Block &first = *members.front().Source;
  if (std::any_of(members.begin(), members.end(), [&](const Member &member) {
        return member.Source->Find(centering, GhostName());
      }))
    growth.Arrays.try_emplace(GhostName(), halo, this->Here, GhostArray(centering), PARACONV_UINT8,
                              1);
  for (const ArrayInfo &array : first.Arrays) {
    const std::optional<paraconv_type> type = TypeOf(array.VtkType);
    if (array.Centering == centering && type && this->Passes(centering, array.Name) &&
        IsInEveryBlock(array, members))
      growth.Arrays.try_emplace(array.Name, halo, this->Here, ArrayNamed(centering, array.Name),
                                *type, array.Components);
  }
  if (centering == PARACONV_POINTS && first.Kind == GridKind::Curvilinear) {
    const bool allFloat = std::all_of(members.begin(), members.end(), [](const Member &member) {
      return member.Source->PointsType == VTK_FLOAT;
    });
    growth.Points.emplace(
        halo, this->Here, [](vtkDataObject *grid, const Block &) { return PointCoordinates(grid); },
        allFloat ? PARACONV_FLOAT32 : PARACONV_FLOAT64, 3);
  }
}

vtkSmartPointer<vtkDataArray> OutputGrids::Moved(size_t member, paraconv_centering centering,
                                                 vtkDataArray *array, const Field *field,
                                                 Supply supply, const Finish &finish) const {
  const Box from = this->Shape.Samples(this->Shape.Members()[member].Held(), centering);
  const Box to = this->Shape.Samples(this->Shape.Output(member).Held, centering);
  const paraconv_type ownType = array ? TypeOf(array->GetDataType()).value() : PARACONV_UINT8;
  const int components = array ? array->GetNumberOfComponents() : 1;

  std::optional<ArrayViews> own;
  Views views;
  if (field && this->Shape.Grows(member, centering))
    views = field->Over(member, {to});
  else if (array)
    views = own.emplace(array, ownType, from).List;

  const paraconv_type type = views.empty() ? ownType : views.front().type;
  const bool keepsType = array && type == ownType && array->GetDataType() != VTK_BIT;
  auto moved = supply.Pool.NewArray(keepsType ? array->GetDataType() : VtkTypeOf(type), components,
                                    Volume(to));
  if (views.empty())
    std::fill_n(static_cast<char *>(moved->GetVoidPointer(0)),
                moved->GetNumberOfValues() * moved->GetDataTypeSize(), 0);
  if (finish && !IsEmpty(to)) {
    Copy(std::exchange(views, {}), DenseView(moved, to));
    finish(moved);
  }
  supply.Waiting.Add(std::move(views), moved, to, own ? own->Array : nullptr);
  return moved;
}

void OutputGrids::SetStructure(size_t member, vtkDataSet &grid, Supply supply) const {
  const Box box = this->Shape.Output(member).Held;
  Extent extent = ExtentOf(paraconv::Moved(box, this->Shape.Members()[member].Shift, -1));
  if (auto *image = vtkImageData::SafeDownCast(&grid)) {
    image->SetExtent(extent.data());
  } else if (auto *rectilinear = vtkRectilinearGrid::SafeDownCast(&grid)) {
    const Geometry &input = this->Shape.Input().Grid;
    rectilinear->SetExtent(extent.data());
    rectilinear->SetXCoordinates(AxisOver(input, 0, box, rectilinear->GetXCoordinates()));
    rectilinear->SetYCoordinates(AxisOver(input, 1, box, rectilinear->GetYCoordinates()));
    rectilinear->SetZCoordinates(AxisOver(input, 2, box, rectilinear->GetZCoordinates()));
  } else if (auto *curvilinear = vtkStructuredGrid::SafeDownCast(&grid)) {
    const std::optional<Field> &field = this->Growths[PARACONV_POINTS].Points;
    const vtkNew<vtkPoints> points;
    points->SetData(this->Moved(member, PARACONV_POINTS, PointCoordinates(&grid),
                                field ? &*field : nullptr, supply));
    curvilinear->SetExtent(extent.data());
    curvilinear->SetPoints(points);
  }
}

void OutputGrids::SetArrays(size_t member, paraconv_centering centering, vtkDataSet &grid,
                            Supply supply, Report &report) const {
  const Member &block = this->Shape.Members()[member];
  vtkDataSetAttributes *input = AttributesOf(this->Here.GridOf(block), centering);
  const std::map<std::string, Field> &fields = this->Growths[centering].Arrays;
  const bool grows = this->Shape.Grows(member, centering);
  for (int i = 0; i < input->GetNumberOfArrays(); i++) {
    vtkAbstractArray *array = input->GetAbstractArray(i);
    const std::string name = array->GetName() ? array->GetName() : "";
    if (name == GhostName() || !this->Passes(centering, name))
      continue;
    const auto field = fields.find(name);
    if (grows && field == fields.end()) {
      report.Warn("The " + ArrayLabel(centering, name) + " is left out: ghost layers were asked " +
                  "for, and it is not numeric or not the same in every block.");
      continue;
    }
    vtkSmartPointer<vtkAbstractArray> moved;
    if (grows || (NumbersOf(array) && array->GetDataType() != VTK_BIT))
      moved = this->Moved(member, centering, NumbersOf(array), grows ? &field->second : nullptr,
                          supply);
    else
      moved = CutByTuples(array, this->Shape.Samples(block.Held(), centering),
                          this->Shape.Samples(this->Shape.Output(member).Held, centering));
    moved->CopyComponentNames(array);
    Append(*AttributesOf(&grid, centering), moved, array->GetName());
  }
}

void OutputGrids::SetGhosts(size_t member, paraconv_centering centering, vtkDataSet &grid,
                            Supply supply) const {
  const OutputBox &output = this->Shape.Output(member);
  vtkDataArray *own = GhostsOf(this->Here.GridOf(this->Shape.Members()[member]), centering);
  const std::map<std::string, Field> &fields = this->Growths[centering].Arrays;
  const auto field = fields.find(GhostName());
  if (!own && field == fields.end() && Same(output.Held, output.Owned))
    return;
  const bool ownsNoCells = centering == PARACONV_CELLS && IsFlatIn(output.Owned, output.Held);
  const auto mark = [&](vtkDataArray *flags) {
    MarkDuplicates(vtkUnsignedCharArray::FastDownCast(flags)->GetPointer(0),
                   this->Shape.Samples(output.Held, centering),
                   ownsNoCells ? Box{} : this->Shape.Samples(output.Owned, centering));
  };
  const auto ghosts = this->Moved(member, centering, own,
                                  field == fields.end() ? nullptr : &field->second, supply, mark);
  Append(*AttributesOf(&grid, centering), ghosts, GhostName());
}

vtkSmartPointer<vtkDataSet> OutputGrids::NewGrid(size_t member, Supply supply,
                                                 Report &report) const {
  auto *input = vtkDataSet::SafeDownCast(this->Here.GridOf(this->Shape.Members()[member]));
  auto grid = vtk::TakeSmartPointer(input->NewInstance());
  grid->ShallowCopy(input);
  if (!this->Shape.IsReshaped(member)) {
    RemoveUnpassed(this->Spec, grid);
    return grid;
  }
  this->SetStructure(member, *grid, supply);
  for (const paraconv_centering centering : Centerings) {
    AttributesOf(grid, centering)->Initialize();
    this->SetArrays(member, centering, *grid, supply, report);
    this->SetGhosts(member, centering, *grid, supply);
  }
  return grid;
}

void RemoveUnpassed(const FilterSpec &spec, vtkDataSet *grid) {
  if (!spec.PassedArrays)
    return;
  for (const paraconv_centering centering : Centerings) {
    vtkDataSetAttributes *attributes = AttributesOf(grid, centering);
    for (int i = attributes->GetNumberOfArrays() - 1; i >= 0; i--) {
      const char *name = attributes->GetAbstractArray(i)->GetName();
      if (!spec.Passes(centering, name ? name : ""))
        attributes->RemoveArray(i);
    }
  }
}

} // namespace paraconv
