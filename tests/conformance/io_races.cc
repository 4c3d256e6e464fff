// Cancels and deadlines that race with completions, and queues that overflow.
#include <array>
#include <vector>

#include "weft/tests/conformance/sockets.h"

namespace weft::conformance {
namespace {

HEAVY_FIBER_TEST(IoRaces, TenThousandCancelledAcceptsLoseNoConnection, 2) {
  Server server;
  for (int round = 0; round < 10'000; ++round) {
    const auto accepter = spawn([&] { return server.listener.accept(); }).value();
    const auto canceller = spawn([&] {
                             for (int i = 0; i < round % 4; ++i) yield();
                             accepter.cancel();
                           }).value();
    TcpStream client = TcpStream::connect(server.address).value();
    EXPECT_OK(canceller.join());
    Result<TcpStream> accepted = accepter.join().value();
    if (!accepted) {
      ASSERT_EQ(accepted.error(), Error::cancelled);
      accepted = server.listener.accept();
    }
    ASSERT_EQ(accepted.value().peer_address(), client.local_address());
    client.abort();
  }
}

// Each receive is at the same address as the last, whose cancel may still be on its way.
FIBER_TEST(IoRaces, ALateCancelSparesTheNextOperation, 2) {
  Pair pair;
  std::array<char, 1> room{};
  for (int round = 0; round < 8; ++round) {
    EXPECT_OK(pair.near.send_all("ab"));
    std::string text;
    for (const Deadline deadline : {Deadline(0us), Deadline(), Deadline()}) {
      if (text.size() == 2) break;
      const Result<std::size_t> count = pair.far.recv(room, deadline);
      ASSERT_TRUE(count || (!deadline.is_never() && count.error() == Error::timed_out));
      text.append(room.data(), count.value_or(0));
    }
    EXPECT_EQ(text, "ab");
  }
}

HEAVY_FIBER_TEST(IoRaces, ThreeThousandReadsShareADeadline, 1) {
  std::vector<Pair> pairs(100);
  const Deadline soon = 20ms;
  int timed_out = 0;
  TaskGroup group;
  for (int i = 0; i < 3000; ++i) {
    group.spawn({.stack_size = 65'536}, [&, i] {
      std::array<char, 1> room{};
      timed_out +=
          error_of(pairs[i % pairs.size()].far.recv(room, soon)) == Error::timed_out ? 1 : 0;
    });
  }
  group.join();
  EXPECT_EQ(timed_out, 3000);
  EXPECT_EQ(counters().at(0).io_in_flight, 0U);
}

HEAVY_FIBER_TEST(IoRaces, ASlowReaderGetsAllThroughSmallBuffers, 2) {
  const std::string text = numbers_up_to(300'000);
  Server server;
  EXPECT_OK(server.listener.set_recv_buffer_size(4096));
  Pair pair(std::move(server));
  EXPECT_OK(pair.near.set_send_buffer_size(4096));
  TaskGroup sender;
  sender.spawn([&] {
    EXPECT_OK(pair.near.send_all(text));
    pair.near.close();
  });
  std::string received;
  for (std::string part; !(part = read_exactly(pair.far, 10'000)).starts_with('\0');) {
    received += part.substr(0, part.find('\0'));
    EXPECT_OK(sleep(200us));
  }
  EXPECT_TRUE(received == text);
}

// The fiber moves between its calls, and the cancel comes from yet another worker.
FIBER_TEST(IoRaces, ACancelFromAnotherWorkerLosesNoByte, 3) {
  Pair pair;
  std::string text;
  const auto reader =
      spawn([&] {
        for (Result<Buffer> bytes; (bytes = pair.far.recv()) && !bytes->empty(); yield())
          text += bytes->text();
      }).value();
  TaskGroup group;
  group.spawn({.worker = 1}, [&] {
    for (const char* piece : {"a", "b", "c"}) EXPECT_OK(pair.near.send_all(piece));
    pair.near.close();
  });
  group.spawn({.worker = 2}, [&] {
    EXPECT_OK(sleep(20us));
    reader.cancel();
  });
  EXPECT_OK(reader.join());
  EXPECT_EQ(text + read_to_end(pair.far), "abc");
}

// Each buffer is freed as soon as its call returns, so a kernel that still had one would be caught.
HEAVY_PROGRAM_TEST(IoRaces, AShutdownWaitsForEveryBuffer) {
  std::atomic<int> ended = 0;
  {
    std::optional<Pair> pair;
    File file;
    Runtime runtime({.workers = 2});
    EXPECT_EQ(problem_of(runtime.run([&] {
                pair.emplace();
                file = File::open("file", {.create = true}).value();
                for (int i = 0; i < 100; ++i) {
                  EXPECT_OK(go([&, i] {
                    for (bool goes_on = true; goes_on;) {
                      std::string room(4096, 'x');
                      goes_on = i % 2 == 0 ? pair->far.recv(room).has_value()
                                           : file.write_at(room, 0).has_value();
                    }
                    ++ended;
                  }));
                }
                stop();
              })),
              "");
  }
  EXPECT_EQ(ended, 100);
}

}  // namespace
}  // namespace weft::conformance
