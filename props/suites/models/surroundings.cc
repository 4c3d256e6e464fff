// What lies around fibers: outside threads, the state that follows them, and Contexts they share.
#include <optional>

#include "weft/props/suites/models/model.h"
#include "weft/runtime/context.h"
#include "weft/tests/support/backend_thread.h"

namespace weft::suites {
namespace {

// The run waits for an outside thread's work, and a shutdown under it loses or leaks none.
class RemoteModel final : public Model {
 public:
  explicit RemoteModel(const Plot& plot) : rounds_(static_cast<int>(plot.size) + 1) {}

  void begin(Runtime& runtime) override {
    remote_ = runtime.remote();
    outsider_.emplace([this] {
      const Remote remote = std::move(remote_);
      for (int i = 0; i < rounds_; ++i) {
        const auto fiber = remote.spawn([this, token = census_.token()] { ran_.add(); });
        EXPECT_THAT(error_of(fiber),
                    testing::AnyOf(std::error_code(), Error::cancelled, Error::shut_down));
        const Result<> sent = remote.send(channel_, census_.token());
        EXPECT_TRUE(sent || sent.error() == Error::shut_down);
        if (sent) queued_.add();
        sends_.add();
      }
    });
  }

  void play(const Move& move) override {
    if (move.succeeded(channel_.recv(move.deadline))) queued_.add(-1);
  }

  void check_stuck(const Stuck& stuck) override {
    EXPECT_EQ(ran_, rounds_);
    EXPECT_EQ(sends_, rounds_);
    EXPECT_TRUE(stuck == Stuck() || queued_ == 0) << "someone waits by an item";
  }

  void check_end() override {
    outsider_.reset();
    EXPECT_EQ(census_.alive(), queued_);
  }

 private:
  int rounds_;
  Census census_;
  Channel<Census::Token> channel_{3};
  Tally ran_;
  Tally sends_;
  Tally queued_;
  Remote remote_;
  std::optional<BackendThread> outsider_;
};

// Each fiber keeps its own exceptions, Context and local values, wherever it runs next.
class OwnStateModel final : public Model {
 public:
  explicit OwnStateModel(const Plot& /*plot*/) {}

  void play(const Move& move) override {
    if (move.call == 0) *local_ = {move.index, census_.token()};
    const OpenContext context = Context::open().value();
    const auto switch_away = [&](int unwinding) {
      move.party.role % 2 == 0 ? yield() : static_cast<void>(move.succeeded(sleep(1us)));
      EXPECT_EQ(std::uncaught_exceptions(), unwinding);
      EXPECT_EQ(Context::current(), context.get());
      EXPECT_EQ(local_->first, move.index);
    };
    try {
      try {
        const std::shared_ptr<void> in_a_destructor(nullptr, [&](void*) { switch_away(1); });
        throw std::runtime_error(std::to_string(move.index));
      } catch (...) {
        switch_away(0);
        throw;
      }
    } catch (const std::runtime_error& error) {
      EXPECT_EQ(error.what(), std::to_string(move.index));
    }
    switch_away(0);
    EXPECT_EQ(std::current_exception(), nullptr);
  }

  void check_end() override {
    EXPECT_EQ(census_.alive(), 0);
    EXPECT_EQ(std::uncaught_exceptions(), 0);
    EXPECT_EQ(Context::current(), nullptr);
  }

 private:
  Census census_;
  FiberLocal<std::pair<std::size_t, Census::Token>> local_;
};

// Children allocate, intern and export into their parent's Context at once.
class SharedContextModel final : public Model {
 public:
  explicit SharedContextModel(const Plot& plot) : limit_(256UL * (plot.size + 1)) {}

  void play(const Move& move) override {
    if (move.call > 0) return;
    OpenContext shared = Context::open({.limit = limit_}).value();
    std::array<Part, 3> parts;
    {
      TaskGroup group;
      for (unsigned i = 0; i < parts.size(); ++i) {
        group.spawn({.context = shared.get()},
                    [&, i] { fill(parts.at(i), (move.party.role + i) % 2 == 0); });
      }
    }
    EXPECT_LE(shared->used(), limit_);
    const std::string_view* word = nullptr;
    for (const Part& part : parts) {
      EXPECT_TRUE(part.text.empty() || (part.text == kText && shared->owns(part.text.data())));
      if (!part.word) continue;
      EXPECT_TRUE(word == nullptr || word == part.word.get()) << "one value has two entries";
      word = part.word.get();
    }
    EXPECT_OK(shared.close());
  }

 private:
  static constexpr std::string_view kText = "some text that takes several granules of memory";

  struct Part {
    std::string_view text;
    Interned<std::string_view> word;
  };

  template <class T>
  static T unless_over_limit(const Result<T>& result) {
    EXPECT_TRUE(result || result.error() == Error::size_limit);
    return result.value_or(T());
  }

  static void fill(Part& part, bool uses_its_own) {
    const OpenContext own =
        uses_its_own ? Context::open({.isolated = true}).value() : OpenContext();
    Context& context = *Context::current();
    part = {unless_over_limit(context.copy(kText)), unless_over_limit(intern(context, "word"))};
    if (!uses_its_own) return;
    part = {unless_over_limit(export_value(context, part.text)),
            unless_over_limit(export_value(context, part.word))};
  }

  std::size_t limit_;
};

const bool kAdded = add_mechanism<RemoteModel>("Remote") &&
                    add_mechanism<OwnStateModel>("OwnState") &&
                    add_mechanism<SharedContextModel>("SharedContext");

}  // namespace
}  // namespace weft::suites
