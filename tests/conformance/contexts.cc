// Opening, limiting, sharing and closing Contexts, and what each keeps for itself.
#include <numeric>

#include "weft/runtime/context.h"
#include "weft/tests/conformance/conformance.h"

namespace weft::conformance {
namespace {

PROGRAM_TEST(Contexts, NestAndRestoreTheirParent) {
  EXPECT_EQ(Context::current(), nullptr);
  OpenContext outer = Context::open({.name = std::string("request")}).value();
  {
    const OpenContext inner = Context::open().value();
    EXPECT_EQ(Context::current(), inner.get());
    EXPECT_EQ(inner->parent()->name(), "request");
    EXPECT_ERROR(outer.close(), Error::bad_state);
    EXPECT_ERROR(Context::open({.name = std::string(257, 'n')}), Error::bad_setting);
    EXPECT_EQ(Context::current(), inner.get());
  }
  EXPECT_EQ(Context::current(), outer.get());
  EXPECT_OK(outer.close());
  EXPECT_EQ(Context::current(), nullptr);
  EXPECT_ERROR(outer.close(), Error::bad_state);
}

PROGRAM_TEST(Contexts, AreMemoryResourcesOfAnySizeAndAlignment) {
  const OpenContext context = Context::open().value();
  std::pmr::vector<int> numbers(context.get());
  for (int i = 1; i <= 3000; ++i) numbers.push_back(i);
  for (const std::size_t size : {0, 1, 4096, 4300, 100'000}) {
    for (const std::size_t alignment : {1, 16, 64, 4096, 65'536}) {
      const std::span<std::byte> bytes = context->try_allocate(size, alignment).value();
      std::ranges::fill(bytes, std::byte{0xff});
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(bytes.data()) % alignment, 0U);
      EXPECT_TRUE(context->owns(bytes.data() + size / 2));
    }
  }
  EXPECT_EQ(std::reduce(numbers.begin(), numbers.end()), 3000 * 3001 / 2);
  EXPECT_FALSE(context->owns(&numbers));
}

PROGRAM_TEST(Contexts, TellALimitFromNoMemory) {
  const OpenContext outer = Context::open().value();
  EXPECT_ERROR(outer->try_allocate(SIZE_MAX), Error::no_memory);
  EXPECT_THROW(std::ignore = outer->allocate(SIZE_MAX / 2), std::bad_alloc);
  const OpenContext limited = Context::open({.limit = 64}).value();
  EXPECT_OK(limited->try_allocate(17));
  {
    const OpenContext inner = Context::open({.limit = 1000}).value();
    EXPECT_ERROR(inner->try_allocate(33), Error::size_limit);
    EXPECT_OK(inner->try_allocate(32));
    EXPECT_THROW(std::ignore = limited->allocate(1), std::bad_alloc);
  }
  EXPECT_EQ(limited->used(), 32U);
  EXPECT_OK(limited->try_allocate(32));
  EXPECT_ERROR(limited->make<int>(), Error::size_limit);
}

PROGRAM_TEST(Contexts, DestroyTheirObjectsNewestFirst) {
  std::string order;
  struct Noisy {
    Noisy(std::string& log, char own) : order(log), name(own) {
      if (name == '!') throw std::range_error("unbuilt");
    }
    ~Noisy() { order += name; }
    std::string& order;
    char name;
  };
  OpenContext context = Context::open().value();
  EXPECT_OK(context->make<Noisy>(order, 'a'));
  EXPECT_THROW(std::ignore = context->make<Noisy>(order, '!'), std::range_error);
  EXPECT_OK(context->make<Noisy>(order, 'b'));
  EXPECT_EQ(order, "");
  EXPECT_OK(context.close());
  EXPECT_EQ(order, "ba");
}

FIBER_TEST(Contexts, AFiberHasNoneUnlessGivenOneWhichItPins, 2) {
  OpenContext context = Context::open().value();
  EXPECT_EQ(spawn(Context::current)->join(), nullptr);
  EXPECT_EQ(go(Context::current)->join(), nullptr);
  Event may_end;
  const auto use = [&] {
    EXPECT_OK(may_end.wait());
    return Context::current()->copy("kept").value();
  };
  const Fiber<std::string_view> fiber = spawn({.context = context.get()}, use).value();
  EXPECT_ERROR(context.close(), Error::bad_state);
  may_end.set();
  EXPECT_TRUE(context->owns(fiber.join()->data()));
  EXPECT_OK(context.close());
}

PROGRAM_TEST(Contexts, HaveTheirOwnErrors) {
  std::string heard;
  const OpenContext outer = Context::open({.limit = 1000}).value();
  outer->on_error([&](const Problem& problem) { heard += problem.message; });
  EXPECT_OK(Context::current()->record({Error::closed, "outer"}));
  {
    const OpenContext inner = Context::open().value();
    EXPECT_TRUE(Context::current()->errors().empty());
    EXPECT_OK(Context::current()->record({Error::full, "inner"}));
    EXPECT_ERROR(inner->record({Error::full, std::string(1000, 'x')}), Error::size_limit);
    EXPECT_EQ(inner->errors().size(), 1U);
  }
  EXPECT_EQ(heard, "outer");
  EXPECT_THAT(Context::current()->take_errors(),
              ElementsAre(testing::Field(&Problem::code, Error::closed)));
  EXPECT_EQ(outer->used(), 0U);
}

PROGRAM_TEST(Contexts, HaveTheirOwnSlotsAndALeasePinsThem) {
  const OpenContext outer = Context::open().value();
  EXPECT_EQ(*lease<std::string>(*Context::current(), "outer").value(), "outer");
  OpenContext inner = Context::open().value();
  Lease<std::string> held = lease<std::string>(*Context::current(), "inner").value();
  EXPECT_EQ(*lease<std::string>(inner, "unused").value(), "inner");
  EXPECT_ERROR(inner.close(), Error::bad_state);
  EXPECT_ERROR(inner.seal(), Error::bad_state);
  held = {};
  EXPECT_OK(inner.close());
  EXPECT_EQ(*lease<std::string>(*Context::current()).value(), "outer");
}

PROGRAM_TEST(Interning, MakesEqualValuesOnePointer) {
  const OpenContext root = Context::open().value();
  const auto shared = intern(root, "shared").value();
  Interned<std::string_view> from_ordinary;
  {
    const OpenContext ordinary = Context::open().value();
    EXPECT_EQ(intern(ordinary, std::string("shared"))->get(), shared.get());
    from_ordinary = intern(ordinary, "ordinary").value();
    EXPECT_EQ(intern(ordinary, 7)->get(), intern(root, 7)->get());
    EXPECT_NE(intern(ordinary, 7)->get(), intern(root, 8)->get());
  }
  EXPECT_EQ(intern(root, "ordinary")->get(), from_ordinary.get());

  const std::size_t used = root->used();
  {
    const OpenContext isolated = Context::open({.isolated = true}).value();
    EXPECT_EQ(intern(isolated, "shared")->get(), shared.get());
    const OpenContext inner = Context::open().value();
    EXPECT_TRUE(isolated->owns(intern(inner, "private")->get()));
  }
  EXPECT_EQ(root->used(), used);
}

PROGRAM_TEST(Interning, CannotGetRoundALimit) {
  const OpenContext root = Context::open().value();
  const OpenContext limited = Context::open({.limit = 200}).value();
  EXPECT_ERROR(intern(limited, std::string(200, 'x')), Error::size_limit);
  EXPECT_EQ(root->used(), 0U);
}

PROGRAM_TEST(Arrays, GrowAndKeepWhatIsRefused) {
  const OpenContext context = Context::open({.limit = 1000}).value();
  const auto array = Array<std::unique_ptr<int>>::make(context).value();
  auto item = std::make_unique<int>(0);
  // NOLINTBEGIN(bugprone-use-after-move): only if it is accepted.
  while (array.push_back(std::move(item))) item = std::make_unique<int>(array.size());
  ASSERT_NE(item, nullptr);
  EXPECT_GE(array.size(), 16U);
  for (int i = 0; i < *item; ++i) EXPECT_EQ(*array[i], i);
  // NOLINTEND(bugprone-use-after-move)
  EXPECT_ERROR(array.reserve(SIZE_MAX), Error::size_limit);
}

PROGRAM_TEST(Maps, SetFindAndErase) {
  const OpenContext context = Context::open().value();
  const auto map = Map<int, std::string>::make(context).value();
  for (int i = 0; i < 300; ++i) EXPECT_OK(map.set(i % 200, std::to_string(i)));
  for (int i = 0; i < 300; i += 2) EXPECT_EQ(map.erase(i), i < 200);
  EXPECT_EQ(map.size(), 100U);
  for (int i = 0; i < 200; ++i) {
    const std::string* value = map.find(i);
    EXPECT_EQ(value != nullptr ? *value : "",
              i % 2 == 0 ? "" : std::to_string(i < 100 ? i + 200 : i));
  }
}

TEST(Contexts, MisuseTraps) {
  expect_trap("a Context (outer) left its scope while it was not current", [] {
    OpenContext inner;
    const OpenContext outer = Context::open({.name = "outer"}).value();
    inner = Context::open().value();
  });
  expect_trap("while a Lease", [] {
    Lease<int> held;
    const OpenContext context = Context::open().value();
    held = lease<int>(context).value();
  });
  expect_trap("has been closed", [] { std::ignore = OpenContext()->used(); });
  expect_trap("past the end", [] { Array<int>().pop_back(); });
  expect_trap("ended with a Context open", on_fiber(1, [] {
                OpenContext kept;
                std::ignore = spawn([&] { kept = Context::open().value(); })->join();
              }));
}

}  // namespace
}  // namespace weft::conformance
