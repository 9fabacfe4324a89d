#include "pipeline/Spread.h"

#include "blocks/Layout.h"
#include "pipeline/Copies.h"

#include <vtkDataSetAttributes.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>

namespace paraconv {
namespace {

// What a Block does not say of an array.
struct Traits {
  std::vector<std::string> ComponentNames;
  std::vector<int> Roles;

  template <class Archive>
  void Visit(Archive &archive) {
    archive(this->ComponentNames, this->Roles);
  }
};

// What a rank tells the others of its input.
struct Offer {
  std::string Class;
  bool HasPiece = false;
  vtkMTimeType Time = 0;
  std::vector<Block> Blocks; // one at most
  std::vector<Traits> Arrays;
  std::array<double, 3> Origin{};
  std::array<int, 3> AxisTypes{};

  template <class Archive>
  void Visit(Archive &archive) {
    archive(this->Class, this->HasPiece, this->Time, this->Blocks, this->Arrays, this->Origin,
            this->AxisTypes);
  }
};

Offer OfferOf(vtkDataObject *input, int rank) {
  Offer offer;
  offer.Class = input->GetClassName();
  if (!IsStructured(input) || IsEmpty(PointsOf(input)))
    return offer;
  offer.Time = std::max(input->GetMTime(), input->GetUpdateTime());
  Block &block = offer.Blocks.emplace_back(BlockReader().Read({input, "", false}));
  block.Rank = rank;
  for (const ArrayInfo &info : block.Arrays) {
    vtkDataSetAttributes *attributes = AttributesOf(input, info.Centering);
    vtkAbstractArray *array = attributes->GetAbstractArray(info.Index);
    Traits &traits = offer.Arrays.emplace_back();
    for (int c = 0; c < info.Components && array->HasAComponentName(); c++)
      traits.ComponentNames.emplace_back(array->GetComponentName(c) ? array->GetComponentName(c)
                                                                    : "");
    for (int role = 0; role < vtkDataSetAttributes::NUM_ATTRIBUTES; role++)
      if (attributes->GetAbstractAttribute(role) == array)
        traits.Roles.push_back(role);
  }
  if (auto *image = vtkImageData::SafeDownCast(input))
    image->GetOrigin(offer.Origin.data());
  if (auto *grid = vtkRectilinearGrid::SafeDownCast(input))
    offer.AxisTypes = {grid->GetXCoordinates()->GetDataType(),
                       grid->GetYCoordinates()->GetDataType(),
                       grid->GetZCoordinates()->GetDataType()};
  return offer;
}

// The offer of the one rank that has data, if all can hold a piece of it.
const Offer *WholeAmong(const std::vector<Offer> &offers) {
  std::vector<Block> blocks;
  for (const Offer &offer : offers) {
    if (offer.Class != offers.front().Class)
      return nullptr;
    blocks.insert(blocks.end(), offer.Blocks.begin(), offer.Blocks.end());
  }
  DropHollowCopies(blocks);
  return blocks.size() == 1 ? &offers[blocks.front().Rank] : nullptr;
}

// Makes this rank's piece. Its arrays are filled by the exchange and then the copies.
class Dealer {
public:
  Dealer(const Offer &whole, const Ranks &ranks, Engine &engine, OutputPool &pool)
      : Waiting(engine), Whole(whole), Grid(whole.Blocks.front()), Rank(ranks.Rank()), Pool(pool) {
    paraconv_halos *halos = nullptr;
    Call(paraconv_halos_create, this->Rank, &halos);
    this->Halos.reset(halos);
    for (int rank = 0; rank < ranks.Count(); rank++)
      this->Pieces.push_back(Window{{}, rank, ranks.Count(), 0, {}}.Owned(this->Grid.Held));
  }

  vtkSmartPointer<vtkDataObject> NewPiece(vtkDataObject *input) {
    auto piece = vtk::TakeSmartPointer(input->NewInstance());
    piece->GetFieldData()->ShallowCopy(input->GetFieldData());
    if (IsEmpty(this->Pieces[this->Rank]) && this->Rank != this->Grid.Rank)
      return piece;
    this->SetStructure(input, piece);
    for (size_t i = 0; i < this->Grid.Arrays.size(); i++)
      if (TypeOf(this->Grid.Arrays[i].VtkType))
        this->AddArray(this->Grid.Arrays[i], this->Whole.Arrays[i], input, piece);
    return piece;
  }

  HaloBuffers Halos;
  Copies Waiting;

private:
  // `array` is read only on the rank that holds the grid.
  vtkSmartPointer<vtkDataArray> Deal(const ArrayInfo &info, vtkDataArray *array) {
    const paraconv_type type = TypeOf(info.VtkType).value();
    const auto boxOf = [&](const Box &points) {
      return SamplesOf(points, info.Centering, this->Grid.Held);
    };
    const int holder = this->Grid.Rank;
    std::optional<ArrayViews> own;
    Views source(1);
    if (this->Rank == holder)
      source = own.emplace(array, type, boxOf(this->Grid.Held)).List;
    const paraconv_field field = FieldOf(source);
    for (int to = 0; to < static_cast<int>(this->Pieces.size()); to++)
      if (const paraconv_transfer transfer{0, holder, to, boxOf(this->Pieces[to])};
          to != holder && (own || to == this->Rank) && !IsEmpty(transfer.box))
        Call(paraconv_halos_add, this->Halos.get(), &transfer, &field, type, info.Components,
             source.data());
    const Box box = boxOf(this->Pieces[this->Rank]);
    auto part = this->Pool.NewArray(info.VtkType == VTK_BIT ? VtkTypeOf(type) : info.VtkType,
                                    info.Components, Volume(box));
    this->Waiting.Add(std::move(source), part, box, own ? own->Array : nullptr);
    return part;
  }

  void AddArray(const ArrayInfo &info, const Traits &traits, vtkDataObject *input,
                vtkDataObject *piece) {
    const auto array = this->Deal(info, AttributesOf(input, info.Centering)->GetArray(info.Index));
    for (int c = 0; c < static_cast<int>(traits.ComponentNames.size()); c++)
      if (!traits.ComponentNames[c].empty())
        array->SetComponentName(c, traits.ComponentNames[c].c_str());
    vtkDataSetAttributes *attributes = AttributesOf(piece, info.Centering);
    const int index = Append(*attributes, array, info.Name.c_str());
    for (const int role : traits.Roles)
      attributes->SetActiveAttribute(index, role);
  }

  vtkSmartPointer<vtkDataArray> AxisOf(int axis) const {
    auto array = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(this->Whole.AxisTypes[axis]));
    const Box &box = this->Pieces[this->Rank];
    for (int64_t i = box.begin[axis]; i < box.end[axis]; i++)
      array->InsertNextTuple1(this->Grid.Coordinates[axis][i - this->Grid.Held.begin[axis]]);
    return array;
  }

  void SetStructure(vtkDataObject *input, vtkDataObject *piece) {
    Extent extent = ExtentOf(this->Pieces[this->Rank]);
    if (auto *image = vtkImageData::SafeDownCast(piece)) {
      image->SetExtent(extent.data());
      image->SetOrigin(this->Whole.Origin.data());
      image->SetSpacing(this->Grid.Spacing.data());
      image->SetDirectionMatrix(this->Grid.Direction.data());
    } else if (auto *rectilinear = vtkRectilinearGrid::SafeDownCast(piece)) {
      rectilinear->SetExtent(extent.data());
      rectilinear->SetXCoordinates(this->AxisOf(0));
      rectilinear->SetYCoordinates(this->AxisOf(1));
      rectilinear->SetZCoordinates(this->AxisOf(2));
    } else if (auto *curvilinear = vtkStructuredGrid::SafeDownCast(piece)) {
      vtkPoints *all = vtkStructuredGrid::SafeDownCast(input)->GetPoints();
      const vtkNew<vtkPoints> points;
      points->SetData(this->Deal({"", PARACONV_POINTS, this->Grid.PointsType, 3},
                                 all ? all->GetData() : nullptr));
      curvilinear->SetExtent(extent.data());
      curvilinear->SetPoints(points);
    }
  }

  const Offer &Whole;
  const Block &Grid;
  int Rank;
  OutputPool &Pool;
  std::vector<Box> Pieces; // of points, for each rank
};

} // namespace

vtkDataObject *Spreader::PieceOf(vtkDataObject *input, const Ranks &ranks,
                                 const std::function<Engine &()> &engine, OutputPool &pool,
                                 Report &report) {
  Offer offer;
  ranks.Together([&] { offer = OfferOf(input, ranks.Rank()); });
  offer.HasPiece = this->Piece != nullptr;
  const std::vector<Offer> offers = ranks.Gather(std::move(offer));
  const Offer *whole = nullptr;
  ranks.Together([&] {
    whole = WholeAmong(offers);
    for (size_t i = 0; whole && i < whole->Arrays.size(); i++)
      if (const ArrayInfo &array = whole->Blocks.front().Arrays[i]; !TypeOf(array.VtkType))
        report.Warn("The " + ArrayLabel(array.Centering, array.Name) +
                    " is left out: Spread Over Ranks moves only numeric arrays.");
  });
  if (!whole) {
    this->Forget();
    return input;
  }
  const std::tuple source(ranks.Rank(), ranks.Count(), whole->Blocks.front().Rank, whole->Time);
  if (source == this->Source &&
      std::all_of(offers.begin(), offers.end(), [](const Offer &each) { return each.HasPiece; }))
    return this->Piece;

  this->Forget();
  std::optional<Dealer> dealer;
  vtkSmartPointer<vtkDataObject> piece;
  ranks.Together([&] { piece = dealer.emplace(*whole, ranks, engine(), pool).NewPiece(input); });
  report.Exchange(ranks, dealer.value().Halos.get());
  ranks.Together([&] { dealer.value().Waiting.Run(); });
  this->Source = source;
  return this->Piece = piece;
}

} // namespace paraconv
