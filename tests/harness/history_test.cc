#include "weft/props/history.h"

#include <algorithm>
#include <array>

#include "weft/sim/random.h"
#include "weft/tests/harness/find.h"

namespace weft::props {
namespace {

using Verdict = Linearizability::Verdict;

struct Request {
  enum class Kind : std::uint8_t { read, write, add, swap } kind;
  int value = 0;
  int key = 0;

  bool operator==(const Request&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const Request& request) {
    constexpr std::array kNames = {"read", "write", "add", "swap"};
    out << kNames.at(static_cast<std::size_t>(request.kind));
    return request.kind == Kind::read ? out : out << ' ' << request.value;
  }
};
using enum Request::Kind;

struct Cell {
  using Input = Request;
  using Output = int;

  int apply(const Request& request) {
    if (request.kind == read) return value;
    const int old = std::exchange(value, request.value + (request.kind == add ? value : 0));
    return request.kind == swap ? old : 0;
  }
  bool operator==(const Cell&) const = default;

  int value = 0;
};

struct PrintableCell : Cell {
  friend std::ostream& operator<<(std::ostream& out, const PrintableCell& cell) {
    return out << "holding " << cell.value;
  }
};

struct Cells : Cell {
  static int key(const Request& request) { return request.key; }
};

struct HashedCell : Cell {};

}  // namespace
}  // namespace weft::props

template <>
struct std::hash<weft::props::HashedCell> {
  std::size_t operator()(const weft::props::HashedCell& cell) const { return cell.value; }
};

namespace weft::props {
namespace {

TEST(History, StartsFromTheGivenState) {
  History<Cell> history({.value = 7});
  EXPECT_EQ(history.check().verdict, Verdict::holds);
  history.call({read}).returned(7);
  EXPECT_EQ(history.check().verdict, Verdict::holds);
}

TEST(History, OnlyOverlappingOperationsMayBeReordered) {
  History<Cell> history;
  const auto slow_read = history.call({read});
  history.call({write, 1}).returned(0);
  slow_read.returned(0);
  EXPECT_EQ(history.check().verdict, Verdict::holds);
  history.call({read}).returned(0);
  EXPECT_EQ(history.check().verdict, Verdict::violated);
}

TEST(History, AnUnknownOutcomeHappensLateOrNeverButOnlyOnce) {
  History<Cell> history;
  history.call({write, 1});
  history.call({write, 2}).returned(0);
  history.call({read}).returned(2);
  EXPECT_EQ(history.check().verdict, Verdict::holds);
  history.call({read}).returned(1);
  EXPECT_EQ(history.check().verdict, Verdict::holds);
  history.call({write, 3}).returned(0);
  history.call({read}).returned(1);
  EXPECT_EQ(history.check().verdict, Verdict::violated);
}

TEST(History, KeepsEitherOfTwoExplanationsOpen) {
  for (const int last_read : {1, 6}) {
    History<Cell> history;
    history.call({write, 1});
    history.call({add, 1});
    history.call({read}).returned(1);
    history.call({write, 5}).returned(0);
    history.call({read}).returned(last_read);
    EXPECT_EQ(history.check().verdict, Verdict::holds) << last_read;
  }
}

TEST(History, AWithdrawnOperationExplainsNothing) {
  History<Cell> history;
  const auto refused = history.call({write, 1});
  history.call({read}).returned(1);
  EXPECT_EQ(history.check().verdict, Verdict::holds);
  refused.withdraw();
  EXPECT_EQ(history.check().verdict, Verdict::violated);
}

TEST(History, ExplainsAViolation) {
  History<PrintableCell> history;
  for (int value = 1; value <= 7; ++value) history.call({write, value}).returned(0);
  history.call({add, 2});
  history.call({read}).returned(9);
  history.call({read}).returned(7);
  EXPECT_EQ(history.check().explanation, R"(The history is not linearizable.
The longest order found has 8 of the 9 that returned, and ends:
  [7, 8] write 4 -> 0
  [9, 10] write 5 -> 0
  [11, 12] write 6 -> 0
  [13, 14] write 7 -> 0
  [15, ?] add 2 -> unknown
  [16, 17] read -> 9
The model is then: holding 9
What would have to come next:
  [18, 19] read -> 7, where the model gives 9)");
}

TEST(History, ChecksEachKeyAlone) {
  History<Cells> history;
  history.call({write, 5, 1}).returned(0);
  history.call({read, 0, 2}).returned(0);
  EXPECT_EQ(history.check().verdict, Verdict::holds);
  history.call({read, 0, 2}).returned(5);
  EXPECT_THAT(history.check().explanation, HasSubstr("of key 2 is not linearizable"));
}

TEST(History, RefusesPastItsBoundAndFailsTheTest) {
  const Finding finding = find([] {
    History<Cell> history;
    for (int bit = 0; bit < 20; ++bit) history.call({add, 1 << bit});
    history.call({read}).returned((1 << 20) - 1);
    history.expect_linearizable(1000);
  });
  EXPECT_THAT(finding.report, HasSubstr("undecided after 1000 units of work"));
}

TEST(History, ASecondOutcomeTraps) {
  const Finding finding = find([] {
    History<Cell> history;
    const auto operation = history.call({read});
    operation.returned(0);
    operation.withdraw();
  });
  EXPECT_EQ(kind_of(finding), FailureKind::trap);
}

Finding find_in_swaps(int (*swap_in)(Atomic<int>&, int)) {
  return find([swap_in] {
    History<Cell> history;
    Atomic<int> cell;
    TaskGroup clients;
    for (int value = 1; value <= 3; ++value) {
      clients.spawn([&, value] {
        const auto operation = history.call({swap, value});
        operation.returned(swap_in(cell, value));
      });
    }
    clients.join();
    history.expect_linearizable();
  });
}

TEST(History, TellsAnAtomicSwapFromARacyOne) {
  const auto atomic = [](Atomic<int>& cell, int value) { return cell.exchange(value); };
  const auto racy = [](Atomic<int>& cell, int value) {
    const int old = cell.load();
    cell.store(value);
    return old;
  };
  EXPECT_EQ(find_in_swaps(atomic).report, "");
  EXPECT_THAT(find_in_swaps(racy).report, HasSubstr("is not linearizable"));
}

struct Plain {
  Request request;
  int called;
  std::optional<int> returned;
  int output = 0;
};

bool holds_by_brute_force(const std::vector<Plain>& left, Cell cell) {
  if (std::ranges::none_of(left, [](const Plain& each) { return each.returned.has_value(); }))
    return true;
  for (int i = 0; i < std::ssize(left); ++i) {
    const Plain& first = left[i];
    const auto precedes = [&](const Plain& each) {
      return each.returned && *each.returned < first.called;
    };
    Cell after = cell;
    const int output = after.apply(first.request);
    if (std::ranges::any_of(left, precedes) || (first.returned && output != first.output)) continue;
    std::vector<Plain> rest = left;
    rest.erase(rest.begin() + i);
    if (holds_by_brute_force(rest, after)) return true;
  }
  return false;
}

template <class Model>
void compare_with_brute_force() {
  constexpr int kHistories = 5000;
  int linearizable = 0;
  for (int seed = 0; seed < kHistories; ++seed) {
    sim::Random random(seed);
    History<Model> history;
    std::vector<Plain> plain;
    std::vector<typename History<Model>::Operation> operations;
    for (int time = 0; time < 18; ++time) {
      if (plain.empty() || (plain.size() < 7 && random.one_in(2))) {
        const Request request{static_cast<Request::Kind>(random.below(4)),
                              static_cast<int>(random.below(3))};
        plain.push_back({request, time});
        operations.push_back(history.call(request));
      } else if (const std::size_t i = random.below(plain.size()); !plain[i].returned) {
        const bool has_output = plain[i].request.kind == read || plain[i].request.kind == swap;
        plain[i].returned = time;
        plain[i].output = has_output ? static_cast<int>(random.below(4)) : 0;
        operations[i].returned(plain[i].output);
      }
    }
    const bool holds = holds_by_brute_force(plain, {});
    ASSERT_EQ(history.check().verdict, holds ? Verdict::holds : Verdict::violated) << seed;
    linearizable += holds ? 1 : 0;
  }
  EXPECT_GT(linearizable, kHistories / 5);
  EXPECT_LT(linearizable, kHistories * 4 / 5);
}

TEST(History, AgreesWithBruteForce) { compare_with_brute_force<Cell>(); }
TEST(History, AgreesWithBruteForceGivenAHash) { compare_with_brute_force<HashedCell>(); }

// Five clients of a true register. Half of the writes that get no reply have taken effect.
template <class Model>
void record_clients(History<Model>& history, int operations, int unknowns) {
  struct Client {
    std::optional<typename History<Model>::Operation> operation;
    Request request;
    std::optional<int> output;
  };
  sim::Random random(1);
  std::array<Client, 5> clients{};
  Cell cell;
  for (int called = 0, lost = 0; called < operations;) {
    Client& client = clients.at(random.below(clients.size()));
    if (!client.operation) {
      client.request = {random.one_in(2) ? read : write, ++called};
      client.operation = history.call(client.request);
    } else if (client.output) {
      client.operation->returned(*client.output);
      client = {};
    } else if (client.request.kind == write && lost < called * unknowns / operations) {
      if (++lost % 2 == 0) cell.apply(client.request);
      client = {};
    } else {
      client.output = cell.apply(client.request);
    }
  }
}

TEST(History, AcceptsThousandsOfOperationsWithDozensUnknown) {
  History<Cell> history;
  record_clients(history, 10'000, 50);
  EXPECT_EQ(history.check().explanation, "");
}

TEST(History, RejectsALongHistoryAtItsEnd) {
  History<Cell> history;
  record_clients(history, 1000, 24);
  history.call({read}).returned(-1);
  EXPECT_EQ(history.check().verdict, Verdict::violated);
}

}  // namespace
}  // namespace weft::props
