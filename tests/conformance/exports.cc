// Moving values out of Contexts.
#include "weft/runtime/context.h"
#include "weft/tests/conformance/conformance.h"

namespace weft::conformance {
namespace {

struct Json;
using Object = Map<std::string_view, Json>;

struct Json {
  void export_members(Exporter& exporter) { exporter.nested(value); }

  std::variant<int, std::string_view, Interned<std::string_view>, Array<Json>, Object> value;
};

struct Link {
  void export_members(Exporter& exporter) { exporter.nested(text, next); }

  std::string_view text;
  Link* next = nullptr;
};

struct Opaque {
  int* hidden;
};

static_assert(Exportable<Json> && Exportable<Link*> && Exportable<Array<std::optional<int>>>);
static_assert(!Exportable<Opaque> && !Exportable<Opaque*> && !Exportable<Array<Opaque>> &&
              !Exportable<Map<int, Opaque>> && !Exportable<std::pmr::string>);

// So that anything left pointing into freed memory shows.
void scribble() {
  const OpenContext context = Context::open().value();
  for (int i = 0; i < 40; ++i)
    std::ranges::fill(context->try_allocate(496).value(), std::byte{'#'});
}

PROGRAM_TEST(Export, KeepsAddressesThroughSharingAndCycles) {
  const OpenContext parent = Context::open().value();
  OpenContext child = Context::open().value();
  const Object object = Object::make(child).value();
  const auto array = Array<Json>::make(child).value();
  const std::string_view text = child->copy("shared text").value();
  const std::string_view dropped = child->copy("dropped").value();
  for (const Json& item : {Json{text}, Json{text.substr(7)}, Json{object}}) {
    EXPECT_OK(array.push_back(item));
  }
  EXPECT_OK(object.set(child->copy("list").value(), {array}));
  const Json* items = array.data();

  EXPECT_EQ(export_value(child, object), object);
  EXPECT_TRUE(parent->owns(text.data()) && !child->owns(text.data()));
  EXPECT_TRUE(child->owns(dropped.data()));
  EXPECT_OK(child.close());
  scribble();
  EXPECT_EQ(std::get<Array<Json>>(object.find("list")->value).data(), items);
  EXPECT_EQ(std::get<std::string_view>(array[1].value), "text");
  EXPECT_EQ(std::get<Object>(array[2].value), object);
  EXPECT_EQ(array.context(), parent.get());
  for (int i = 0; i < 9; ++i) EXPECT_OK(array.push_back(Json{i}));
  EXPECT_TRUE(parent->owns(array.data()));
}

PROGRAM_TEST(Export, InternsPrivateValuesAgainAndLeavesOthersAlone) {
  const OpenContext parent = Context::open().value();
  const std::string_view inherited = parent->copy("inherited").value();
  const std::string_view borrowed = "borrowed";
  const auto common = intern(parent, "common").value();
  OpenContext child = Context::open({.isolated = true}).value();
  const auto own = intern(child, "own").value();
  const auto array = Array<Json>::make(child).value();
  EXPECT_OK(array.push_back(Json{own}));

  EXPECT_EQ(export_value(child, inherited)->data(), inherited.data());
  EXPECT_EQ(export_value(child, borrowed)->data(), borrowed.data());
  EXPECT_EQ(export_value(child, common)->get(), common.get());
  const auto exported = export_value(child, own).value();
  EXPECT_NE(exported.get(), own.get());
  EXPECT_OK(export_value(child, array));
  EXPECT_OK(child.close());
  scribble();
  EXPECT_EQ(intern(parent, "own")->get(), exported.get());
  EXPECT_EQ(std::get<Interned<std::string_view>>(array[0].value).get(), exported.get());
}

struct Blob {
  void export_members(Exporter& exporter) {
    was_owned = exporter.owns(bytes);
    exporter.move_allocation(bytes);
    exporter.move_allocation(static_cast<const int*>(nullptr));
    exporter.move_allocation(&was_owned);
    exporter.nested(name);
  }

  std::byte* bytes;
  std::string_view name;
  Census::Token token;
  bool was_owned = false;
};

PROGRAM_TEST(Export, UsesATypesOwnExporterAndMovesItsDestructor) {
  Census census;
  OpenContext parent = Context::open().value();
  OpenContext child = Context::open().value();
  std::byte* bytes = child->try_allocate(100'000)->data();
  Blob* blob = child->make<Blob>(bytes + 5, child->copy("name").value(), census.token()).value();
  EXPECT_EQ(export_value(child, blob), blob);
  EXPECT_EQ(child->used(), 0U);
  EXPECT_OK(child.close());
  EXPECT_TRUE(blob->was_owned && parent->owns(bytes));
  EXPECT_EQ(census.alive(), 1);
  EXPECT_OK(parent.close());
  EXPECT_EQ(census.alive(), 0);
}

struct Shape {
  virtual ~Shape() = default;
};
struct Square : Shape {
  void export_members(Exporter& /*exporter*/) {}
};
struct Circle : Shape {};

PROGRAM_TEST(Export, AFailureLeavesTheContainerAndKeepsWhatWasDone) {
  const OpenContext parent = Context::open().value();
  const OpenContext child = Context::open().value();
  const auto shapes = Array<Shape*>::make(child).value();
  EXPECT_OK(shapes.push_back(child->make<Square>().value()));
  EXPECT_OK(shapes.push_back(child->make<Circle>().value()));
  EXPECT_ERROR(export_value(child, shapes), Error::not_exportable);
  EXPECT_TRUE(parent->owns(shapes[0]));
  EXPECT_TRUE(child->owns(shapes[1]) && child->owns(shapes.data()));
  EXPECT_EQ(shapes.context(), child.get());
  shapes.pop_back();
  EXPECT_OK(export_value(child, shapes));
  EXPECT_EQ(shapes.context(), parent.get());
}

PROGRAM_TEST(Export, NeverPartsAnArrayFromItsItems) {
  const OpenContext parent = Context::open().value();
  const OpenContext child = Context::open().value();
  const auto array = Array<int>::make(child).value();
  EXPECT_OK(array.push_back(1));
  EXPECT_OK(export_value(child, array.data()));
  EXPECT_EQ(array.context(), parent.get());
}

PROGRAM_TEST(Export, NeedsACurrentContextWithAParent) {
  const OpenContext root = Context::open().value();
  EXPECT_ERROR(export_value(root, 1), Error::bad_state);
  const OpenContext middle = Context::open().value();
  const OpenContext inner = Context::open().value();
  EXPECT_ERROR(export_value(middle, 1), Error::bad_state);
  EXPECT_EQ(export_value(inner, 1), 1);
}

HEAVY_FIBER_TEST(Export, HasNoLimitOnDepth, 1) {
  const OpenContext parent = Context::open().value();
  OpenContext child = Context::open().value();
  Link* list = nullptr;
  for (int i = 0; i < 30'000; ++i) list = child->make<Link>("link", list).value();
  const std::size_t size = child->used();
  EXPECT_OK(export_value(child, list));
  EXPECT_OK(child.close());
  EXPECT_EQ(parent->used(), size);
}

struct Parcel {
  SealedContext memory;
  Link* link;
};

Parcel work() {
  OpenContext own = Context::open().value();
  Link* link = own->make<Link>(own->copy("result").value()).value();
  return {own.seal().value(), link};
}

FIBER_TEST(Sealing, HandsAWorkersResultToItsReceiver, 2) {
  OpenContext receiver = Context::open().value();
  const auto receive = [&](Parcel parcel) {
    const Link* link = export_value(parcel.memory, parcel.link).value();
    parcel.memory = {};
    scribble();
    EXPECT_TRUE(receiver->owns(link));
    EXPECT_EQ(link->text, "result");
  };
  receive(spawn({.worker = 1}, work)->take().value());
  receive(blocking(work).value());
  Parcel from_a_child = spawn({.context = receiver.get()}, work)->take().value();
  EXPECT_ERROR(receiver.close(), Error::bad_state);
  receive(std::move(from_a_child));
  EXPECT_OK(receiver.close());
}

PROGRAM_TEST(Sealing, RespectsTheReceiversLimitAndNeedsAReceiver) {
  Parcel parcel = work();
  EXPECT_ERROR(export_value(parcel.memory, parcel.link), Error::bad_state);
  const OpenContext receiver = Context::open({.limit = 16}).value();
  EXPECT_ERROR(export_value(parcel.memory, parcel.link), Error::size_limit);
  EXPECT_FALSE(receiver->owns(parcel.link));
}

}  // namespace
}  // namespace weft::conformance
