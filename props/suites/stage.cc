#include "weft/props/suites/stage.h"

#include <array>
#include <memory>

#include "weft/props/suites/ledger.h"
#include "weft/runtime/fiber.h"
#include "weft/runtime/isolate.h"
#include "weft/tests/support/matchers.h"
#include "weft/tests/support/tracked.h"

namespace weft::suites {
namespace {

using namespace std::chrono_literals;
using Kind = Instruction::Kind;

class Stage;

struct Letter {
  Kind kind;
  std::size_t number;
  Census::Token token;
};

struct Actor {
  Actor(Stage& owner, std::size_t own_number) : stage(owner), number(own_number) {}
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;
  ~Actor();

  Next on(Letter letter);

  Stage& stage;
  std::size_t number;
};

// Takes all the mail that a shard's pool can hold.
struct Sink {
  void on(int /*number*/) {}
};

// The books are plain memory. Fences, and hints for TSan, make what a task learns from them
// something that it has synchronised with, as it would have in a real program.
class Stage {
 public:
  explicit Stage(const Program& program) : program_(program) {}

  void perform() {
    Runtime runtime({.workers = program_.workers});
    IsolateSpec spec{.messages = kMessagesPerShard, .on_crash = [this](const Crash& /*crash*/) {
                       off_the_record([this] { ++crashes_heard_; });
                     }};
    spec.add<Actor>(
            {.slots = kSlotsPerShard, .mailbox_capacity = kMailboxCapacity, .turns_per_tick = 2})
        .add<Sink>();
    const Isolates isolates = boot(runtime, std::move(spec)).value();

    // Fibers that nobody spawns are started from outside, and parks that nobody wakes are woken
    // from outside, each time that the runtime has nothing left to do.
    for (unsigned fiber = 0; fiber < kFibers; ++fiber) {
      if (std::exchange(is_started_[fiber], true)) continue;
      EXPECT_OK(runtime.spawn(script(fiber)));
      if (fiber != 0) settle(runtime);
    }
    settle(runtime);
    EXPECT_EQ(fibers_ended_, kFibers);
    EXPECT_EQ(isolates.dropped_messages(), mail_.settle());
    EXPECT_EQ(crashes_heard_, crashes_);
    EXPECT_EQ(census_.alive(), 0) << "a message or a fiber's closure was not destroyed";

    for (unsigned shard = 0; shard < program_.workers; ++shard) {
      EXPECT_OK(runtime.spawn({.worker = shard}, [this, shard] { expect_all_returned(shard); }));
    }
    EXPECT_EQ(problem_of(runtime.run()), "");
    EXPECT_EQ(problem_of(runtime.shutdown()), "");
    EXPECT_EQ(std::ranges::count(living_, 0U), living_.size());
  }

  Next handle(Actor& actor, const Letter& letter) {
    fence();
    mail_.handled(letter.number, actor.number);
    if (letter.kind == Kind::relay) {
      send(-1 - static_cast<int>(actor.number), Kind::send, actor.number + 1);
    }
    if (letter.kind == Kind::relay_wake) wake(wakers_.size() - 1);
    if (letter.kind != Kind::crash && letter.kind != Kind::finish) return wait_message;
    mail_.begin_end(actor.number);
    if (letter.kind == Kind::finish) return done;
    if (off_the_record([this] { return ++crashes_; }) % 2 == 0) throw std::runtime_error("as told");
    return crash("as told");
  }

  void destroyed(const Actor& actor) {
    fence();
    mail_.destroyed(actor.number);
    --living_.at(shard_id().value_or(living_.size()));
  }

 private:
  std::move_only_function<void()> script(unsigned fiber, std::optional<unsigned> worker = {}) {
    return [this, fiber, worker, token = census_.token()] {
      for (const Instruction& instruction : program_.instructions) {
        if (instruction.who != fiber) continue;
        follow(instruction);
        EXPECT_TRUE(!worker || worker == worker_id()) << "a pinned fiber moved";
      }
      off_the_record([this] { ++fibers_ended_; });
    };
  }

  void follow(const Instruction& instruction) {
    const auto [kind, who, what] = instruction;
    switch (kind) {
      case Kind::spawn:
      case Kind::go:
      case Kind::spawn_pinned:
        return start_fiber(kind, what % kFibers, what % program_.workers);
      case Kind::yield:
        return yield();
      case Kind::sleep:
        return sleep(what * 3us).value();
      case Kind::park:
        return park({});
      case Kind::park_briefly:
        return park(what * 5us);
      case Kind::wake:
        return wake(wakers_.size() - 1 - what / 4);
      case Kind::start:
        return start_isolate(what % program_.workers);
      default:
        return send(static_cast<int>(who), kind, handles_.size() - 1 - what / 4);
    }
  }

  void start_fiber(Kind kind, unsigned fiber, unsigned worker) {
    if (off_the_record([&] { return std::exchange(is_started_[fiber], true); })) return;
    if (kind == Kind::spawn_pinned) {
      EXPECT_OK(spawn({.worker = worker}, script(fiber, worker)));
    } else {
      EXPECT_OK(kind == Kind::go ? go(script(fiber)) : spawn(script(fiber)));
    }
  }

  void park(Deadline deadline) {
    std::size_t park = 0;
    const auto publish = [&](Waker waker) {
      fence();
      park = parks_.begin_park(!deadline.is_never());
      off_the_record([&] { wakers_.push_back(waker); });
      detail::happens_before(&wakers_);
    };
    const Result<> result = suspend(publish, deadline);
    parks_.end_park(park, result);
  }

  void wake(std::size_t park) {
    if (wakers_.empty()) return;
    park %= wakers_.size();
    parks_.begin_wake(park);
    fence();
    detail::happens_after(&wakers_);
    Waker(wakers_[park]).wake();
  }

  void start_isolate(unsigned shard) {
    std::size_t number = 0;
    const Result<Handle<Actor>> handle = spawn_isolate_on(shard, [&] {
      EXPECT_LE(++living_[shard], kSlotsPerShard);
      return Actor(*this, number = mail_.add_isolate());
    });
    fence();
    if (handle) off_the_record([&] { handles_.emplace_back(*handle, number); });
    detail::happens_before(&handles_);
    EXPECT_TRUE(handle || handle.error() == Error::arena_full);
  }

  void send(int sender, Kind kind, std::size_t target) {
    if (handles_.empty()) return;
    const auto [handle, isolate] = handles_[target % handles_.size()];
    const std::size_t message = mail_.begin_send(sender, isolate);
    fence();
    detail::happens_after(&handles_);
    const Result<> result = handle.send(Letter{kind, message, census_.token()});
    mail_.end_send(message, result);
  }

  // The run must end in a deadlock exactly when the model has a park that nobody woke.
  void settle(Runtime& runtime) {
    for (;;) {
      const RunResult result = runtime.run();
      const std::vector<std::size_t> parked = parks_.still_parked();
      ASSERT_EQ(result.has_value(), parked.empty()) << problem_of(result);
      if (parked.empty()) return;
      for (const std::size_t park : parked) wake(park);
    }
  }

  // Every envelope and every slot can be had again.
  void expect_all_returned(unsigned shard) {
    const Handle<Sink> sink = spawn_isolate(Sink()).value();
    for (std::size_t i = 0; i < kMessagesPerShard; ++i) EXPECT_OK(sink.send(0));
    EXPECT_ERROR(sink.send(0), Error::pool_exhausted);
    for (std::size_t i = 0; i <= kSlotsPerShard; ++i) start_isolate(shard);
    EXPECT_EQ(living_[shard], kSlotsPerShard);
  }

  const Program& program_;
  Census census_;
  ParkLedger parks_;
  MailLedger mail_;
  std::vector<Waker> wakers_;
  std::vector<std::pair<Handle<Actor>, std::size_t>> handles_;
  std::array<bool, kFibers> is_started_{};
  std::array<unsigned, 4> living_{};  // On each shard.
  unsigned fibers_ended_ = 0;
  unsigned crashes_ = 0;
  unsigned crashes_heard_ = 0;
};

Actor::~Actor() { stage.destroyed(*this); }

Next Actor::on(Letter letter) { return stage.handle(*this, letter); }

}  // namespace

void perform(const Program& program) { Stage(program).perform(); }

}  // namespace weft::suites
