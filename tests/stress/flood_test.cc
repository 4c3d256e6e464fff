// Every shard floods every other, while the receivers keep crashing and being restarted.
#include "weft/runtime/isolate.h"
#include "weft/runtime/platform/sanitizers.h"
#include "weft/runtime/supervision.h"
#include "weft/tests/support/matchers.h"

namespace weft {
namespace {

constexpr unsigned kShards = 4;
#if defined(WEFT_ASAN) || defined(WEFT_TSAN)
constexpr long kMessages = 200'000;
#else
constexpr long kMessages = 10'000'000;
#endif
constexpr long kEachWay = kMessages / (long{kShards} * kShards);
constexpr long kLifetime = 5000;

// Of one receiver, over all its lives. Only its shard writes it.
struct alignas(64) Account {
  long handled = 0;
  long destroyed = 0;
  long crashes = 0;
  std::array<long, kShards> last_from{};
};

struct Message {
  struct Count {
    void operator()(Account* owner) const { ++owner->destroyed; }
  };

  unsigned sender;
  long number;
  std::unique_ptr<Account, Count> account;
};

struct Receiver {
  Next on(Message message) {
    Account& account = *message.account;
    EXPECT_GT(message.number, std::exchange(account.last_from[message.sender], message.number));
    ++account.handled;
    if (++age < kLifetime) return wait_message;
    ++account.crashes;
    return crash("of old age");
  }

  long age = 0;
};

// Returns when each receiver has accepted kEachWay of its messages.
void flood(unsigned sender, unsigned receiver, Account& account) {
  Handle<Receiver> handle;
  for (long number = 1; number <= kEachWay; ++number) {
    Message message{sender, number, {&account, {}}};
    // NOLINTNEXTLINE(bugprone-use-after-move): only if it is accepted.
    for (Result<> sent; !(sent = handle.send_when_room(std::move(message))); yield()) {
      ASSERT_EQ(sent.error(), Error::stale_handle);
      handle = resolve<Receiver>(std::to_string(receiver));
    }
  }
}

TEST(Flood, AccountsForEveryMessage) {
  SKIP_WITHOUT_IO_URING();
  set_log_sink([](const LogLine& /*line*/) {});
  std::array<Account, kShards> accounts;
  Runtime runtime({.workers = kShards});
  const Isolates isolates =
      boot(runtime, std::move(IsolateSpec().add<Receiver>({.mailbox_capacity = 1000}))).value();
  SupervisorSpec spec{.max_restarts = 1'000'000, .backoff = {}};
  for (unsigned i = 0; i < kShards; ++i)
    spec.add_isolate({.name = std::to_string(i), .shard = i}, Receiver());
  const auto main = [&] {
    const Supervisor root = supervise(spec).value();
    TaskGroup senders;
    for (unsigned from = 0; from < kShards; ++from) {
      for (unsigned to = 0; to < kShards; ++to) {
        senders.spawn({.worker = from}, flood, from, to, std::ref(accounts[to]));
      }
    }
  };
  EXPECT_EQ(problem_of(runtime.run(main)), "");
  set_log_sink(nullptr);

  long handled = 0;
  for (const Account& account : accounts) {
    EXPECT_EQ(account.destroyed, kMessages / kShards);
    EXPECT_GT(account.crashes, 0);
    handled += account.handled;
  }
  EXPECT_EQ(handled + isolates.dropped_messages(), kMessages);
}

}  // namespace
}  // namespace weft
