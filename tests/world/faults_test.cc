// For each kind of fault: a careless program that only it breaks, and a careful one that it does
// not.
#include <array>

#include "weft/runtime/context.h"
#include "weft/runtime/isolate.h"
#include "weft/tests/world/world.h"

namespace weft::props {
namespace {

// Each byte that it gets is stored, and then it answers with the one that it had before.
void keep_a_byte() {
  File file = File::open("byte", {.create = true}).value();
  sync_directory(".").value();
  Mutex mutex;
  accept_all([&](TcpStream stream) {
    std::array<char, 1> fresh{};
    if (stream.recv(fresh) != 1U) return;
    const std::lock_guard lock(mutex);
    std::array<char, 1> kept{};
    file.read_at(kept, 0).value();
    file.write_at(std::max(kept, fresh), 0).value();
    file.sync().value();
    std::ignore = stream.send(kept);
  });
}

void talk_to_a_server(bool is_careful) {
  Cluster cluster;
  const Node server = cluster.add("server", keep_a_byte);
  const auto exchange = [&](char next) -> std::optional<char> {
    const Deadline deadline = 1s;
    Result<TcpStream> stream = TcpStream::connect(server.address(kPort), deadline);
    std::array byte{next};
    if (!stream || !stream->send(byte, deadline) || stream->recv(byte, deadline) != 1U)
      return std::nullopt;
    return byte[0];
  };
  settle();
  for (char next = 1; next < 5; ++next) {
    std::optional<char> before = exchange(next);
    while (is_careful && !before && sleep(1s)) before = exchange(next);
    ASSERT_GE(before, next - 1);
  }
}

void send_datagrams(bool is_careful) {
  constexpr std::string_view kText = "abcdef";
  UdpSocket receiver = UdpSocket::bind(Address::any(kPort)).value();
  const Address address = this_node().address(kPort);
  Cluster cluster;
  cluster.add("sender", [=] {
    UdpSocket socket = UdpSocket::bind(Address::any()).value();
    do {
      for (const char letter : kText) socket.send_to(std::array{letter}, address).value();
    } while (is_careful && sleep(50ms));
  });
  std::string text;
  for (std::array<char, 1> letter{};
       !(is_careful && text == kText) && receiver.recv(letter, is_careful ? Deadline() : 2s);) {
    if (!is_careful || letter[0] == kText[text.size()]) text += letter[0];
  }
  EXPECT_EQ(text, kText);
}

void store_a_file(bool is_careful) {
  const std::array blocks = {std::string(512, 'a'), std::string(512, 'b'), std::string(512, 'c')};
  const std::string text = blocks[0] + blocks[1] + blocks[2];
  Cluster cluster;
  const Node node = cluster.add({.name = "store", .files = {{"file", ""}}}, [&] {
    File file = File::open("file", {.write = true}).value();
    // After any failure it writes all again, since a second sync alone proves nothing.
    const auto store = [&] {
      for (std::size_t i = 0; i < blocks.size(); ++i) {
        if (!file.write_at(blocks.at(i), 512 * i)) return false;
      }
      return file.sync() && read_file("file") == text;
    };
    while (!store() && is_careful) sleep(1s).value();
  });
  node.join().value();
  node.cut_power();
  EXPECT_TRUE(node.read_file("file") == text);
}

void time_a_lease(bool is_careful) {
  const Clock::duration start = simulated_time();
  const WallClock::time_point wall_start = WallClock::now();
  const Clock::time_point own_start = Clock::now();
  for (int i = 0; i < 10; ++i) sleep(10s).value();
  const Clock::duration measured =
      is_careful ? Clock::now() - own_start : WallClock::now() - wall_start;
  EXPECT_LE(abs(measured - (simulated_time() - start)), is_careful ? measured / 98 : 100us);
}

struct Doubler {
  struct Double {
    using Reply = int;
    int number;
  };
  static void on(Call<Double> call) { call.reply(2 * call->number); }
};

void call_an_isolate(bool is_careful) {
  ASSERT_TRUE(boot(std::move(IsolateSpec().add<Doubler>())));
  Handle<Doubler> doubler = spawn_isolate(Doubler()).value();
  for (int i = 0; i < 5; ++i) {
    Result<int> doubled = doubler.call(Doubler::Double{i});
    while (is_careful && !doubled) {
      doubler = spawn_isolate(Doubler()).value();
      doubled = doubler.call(Doubler::Double{i});
    }
    ASSERT_EQ(doubled, 2 * i);
  }
}

void run_fibers(bool is_careful) {
  const auto job = [] {
    const auto fiber = spawn([] { return sleep(1ms).has_value(); });
    return fiber && fiber->join() == true;
  };
  for (int i = 0; i < 5; ++i) {
    bool is_done = job();
    while (is_careful && !is_done) is_done = job();
    ASSERT_TRUE(is_done);
  }
}

void (*program_for(Fault fault))(bool) {
  if (fault <= Fault::connection_reset) return talk_to_a_server;
  if (fault <= Fault::packet_reordering) return send_datagrams;
  if (fault <= Fault::misdirected_write) return store_a_file;
  if (fault <= Fault::clock_drift) return time_a_lease;
  return fault == Fault::isolate_crash ? call_an_isolate : run_fibers;
}

class EachFault : public testing::TestWithParam<unsigned> {
 protected:
  static Fault fault() { return static_cast<Fault>(GetParam()); }
  static auto program(bool is_careful) {
    return [is_careful, run = program_for(fault())] { run(is_careful); };
  }
};

TEST_P(EachFault, StrikesOnlyIfNamed) { check(program(false), {.runs = 100}); }

TEST_P(EachFault, IsFoundShrunkToOneAndReplayed) {
  const Subject subject = make_subject(program(false), {.faults = fault()});
  const Finding found = examine({subject}, {.most_runs = 1000});
  ASSERT_EQ(kind_of(found), FailureKind::assertion) << found.report;
  EXPECT_THAT(found.report, HasSubstr("Shrunk to 1 " + std::string(sim::name_of(fault()))));
  EXPECT_THAT(found.report, testing::ContainsRegex("> [0-9.]+s  world  "));
  const Finding replayed = replay({subject}, Token::parse(found.token).value());
  EXPECT_THAT(replayed.report, HasSubstr("failed in a replay"));
  EXPECT_EQ(replayed.run.events.back().digest, found.run.events.back().digest);
}

TEST_P(EachFault, IsSurvivedByACarefulProgram) {
  check(program(true), {.runs = 200, .faults = fault()});
}

INSTANTIATE_TEST_SUITE_P(Faults, EachFault, testing::Range(0U, Faults::kKinds),
                         [](const auto& kind) {
                           std::string name(sim::name_of(static_cast<Fault>(kind.param)));
                           std::ranges::replace_if(
                               name, [](char c) { return c == ' ' || c == '-'; }, '_');
                           return name;
                         });

WEFT_PROPERTY(FaultMixes, AServerSurvivesThemTogether, (), .runs = 500,
              .faults = Fault::kill | Fault::power_loss | Fault::pause | Fault::partition |
                        Fault::one_way_partition | Fault::held_link | Fault::connection_reset |
                        Fault::clock_drift) {
  talk_to_a_server(true);
}

WEFT_PROPERTY(FaultMixes, DifferFromRunToRun, (), .runs = 200,
              .faults = Fault::disk_error | Fault::sync_failure) {
  File file = File::open("file", {.create = true}).value();
  int failed_writes = 0;
  int failed_syncs = 0;
  for (int i = 0; i < 50; ++i) {
    failed_writes += file.write_at("x", 0) ? 0 : 1;
    failed_syncs += file.sync() ? 0 : 1;
  }
  sometimes(failed_writes + failed_syncs == 0, "calm");
  sometimes(failed_writes > 5 && failed_syncs == 0, "only writes fail");
  sometimes(failed_writes == 0 && failed_syncs > 5, "only syncs fail");
  sometimes(failed_writes > 0 && failed_syncs > 0, "both fail");
}

WEFT_PROPERTY(FaultMixes, SpareANodeThatIsExempt, (), .runs = 100,
              .faults = Faults::all() - Fault::connection_reset) {
  Cluster cluster;
  TcpStream stream = dial(cluster.add({.name = "safe", .faults = {}}, echo_server));
  cluster.add("other", sleep_for_ever);
  for (int i = 0; i < 10; ++i) ASSERT_TRUE(ping(stream, 1s));
}

WEFT_PROPERTY(ScriptedFaults, StrikeOnceAtTheChosenChance, (), .runs = 10) {
  File file = File::open("file", {.create = true}).value();
  this_node().inject(Fault::sync_failure, 2);
  for (int i = 0; i < 5; ++i) EXPECT_EQ(file.sync().has_value(), i != 2);

  this_node().inject(Fault::no_memory);
  EXPECT_ERROR(spawn([] {}), Error::no_memory);
  this_node().inject(Fault::no_memory);
  EXPECT_ERROR(UdpSocket::bind(Address::any()), Error::no_memory);
  this_node().inject(Fault::no_memory);
  EXPECT_ERROR(Context::open(), Error::no_memory);
  const OpenContext context = Context::open().value();
  this_node().inject(Fault::no_memory);
  EXPECT_ERROR(context->try_allocate(100'000), Error::no_memory);
  EXPECT_OK(context->try_allocate(100'000));
}

WEFT_PROPERTY(Healing, EndsEveryFaultSoThatProgressCanBeDemanded, (), .runs = 200,
              .faults = Faults::all() - Fault::no_memory - Fault::fiber_cancel) {
  Cluster cluster;
  for (const char* name : {"a", "b", "c"}) cluster.add(name, echo_server);
  const Cluster::Nodes& nodes = cluster.nodes();
  for (int i = 0; i < 20; ++i) sleep(1ms).value();
  nodes[0].cut_power();
  nodes[1].pause();
  Cluster::partition({this_node()}, {nodes[2]});
  heal();
  for (const Node& node : nodes) {
    expect_within(1s, [&] {
      Result<TcpStream> stream = TcpStream::connect(node.address(kPort));
      return stream && ping(*stream);
    });
  }
  EXPECT_FALSE(buggify());
}

WEFT_PROPERTY(Healing, SetsNoClockBackAndLeavesNoTimerBehind, (), .runs = 100,
              .faults = Fault::clock_skew | Fault::disk_full) {
  File file = File::open("file", {.create = true}).value();
  for (int i = 0; i < 10; ++i) std::ignore = file.append("x");
  const WallClock::time_point before = WallClock::now();
  heal();
  EXPECT_GE(WallClock::now(), before);
  this_node().set_free_space(0);
  expect_within(100s, [end = Clock::now() + 99'900ms] { return Clock::now() >= end; });
  EXPECT_ERROR(file.append("x"), std::errc::no_space_on_device);
}

TEST(Healing, NoProgressFailsTheRunEvenWhileTheCheckBlocks) {
  EXPECT_THAT(find([] { expect_within(2s, [] { return false; }); }).report,
              HasSubstr("no progress within 2s"));
  EXPECT_THAT(find([] { expect_within(2s, [] { return sleep(1h).has_value(); }); }).report,
              HasSubstr("main waits in sleep"));
}

TEST(Checks, BuggifyTakesItsPathInSomeRunsAndIsShrunk) {
  check([] { sometimes(!buggify(), "the usual path"); });
  const Finding found = find([] {
    int taken = 0;
    for (int i = 0; i < 10; ++i) taken += buggify() ? 1 : 0;
    always(taken < 2, "at most once");
  });
  EXPECT_THAT(found.report, HasSubstr("Shrunk to 2 buggify points"));
  EXPECT_THAT(found.report,
              testing::ContainsRegex("faults_test.cc:[0-9]+: not always: at most once"));
}

TEST(Checks, ASometimesThatNeverHoldsFailsTheSearch) {
  const Finding found = find([] {
    sometimes(random_below(20) == 0, "lucky");
    sometimes(false, "never");
  });
  EXPECT_THAT(found.report, testing::ContainsRegex("sometimes.*\n  faults_test.cc:[0-9]+: never$"));
  EXPECT_THAT(found.report, testing::Not(HasSubstr("lucky")));
}

}  // namespace
}  // namespace weft::props
