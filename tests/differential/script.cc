#include "weft/tests/differential/script.h"

#include <fmt/ranges.h>

namespace weft::differential {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kSlots = 3;
std::string show(std::error_code error) {
  return error == Error::timed_out ? std::string(kWouldWait) : error.message();
}

template <class T>
std::string show(const Result<T>& result) {
  if (!result) return show(result.error());
  if constexpr (std::is_void_v<T> || std::is_same_v<T, Address>) {
    return "ok";
  } else {
    return fmt::format("{}", *result);
  }
}

// Whatever was in the slot is closed first.
template <class T, class Make>
std::string refill(T& slot, Make make) {
  slot.close();
  Result<T> made = make();
  if (!made) return show(made.error());
  slot = std::move(*made);
  return "ok";
}

template <class Stream, class Listener>
class Streams {
 public:
  explicit Streams(const Stage& stage) : address_(stage.address) {
    listener_ = listen(true).value();
    streams_[0] = connect().value();
    streams_[1] = listener_.accept().value();
  }

  std::string perform(Step step, Deadline deadline) {
    // The two that begin connected get most.
    const std::size_t slot = step[1] % 5 / 2;
    return fmt::format("{} {}", slot, perform_on(streams_.at(slot), step, deadline));
  }

 private:
  static constexpr bool kIsTcp = std::is_same_v<Stream, TcpStream>;

  std::string perform_on(Stream& stream, Step step, Deadline deadline) {
    switch (step[0] % 20) {
      case 0:
        return "listen: " + refill(listener_, [&] { return listen(step[2] % 2 == 0); });
      case 1:
        return listener_.close(), "close the listener";
      case 2:
      case 3:
        return "connect: " + refill(stream, [&] { return connect(); });
      case 4:
      case 5:
        return "accept: " + refill(stream, [&] { return listener_.accept(deadline); });
      case 6:
        return stream.close(), "close";
      case 7:
        return "shutdown_send: " + show(stream.shutdown_send());
      case 8:
        return "shutdown_recv: " + show(stream.shutdown_recv());
      case 9:
        if constexpr (kIsTcp) {
          return step[2] % 2 == 0 ? "peer: " + show(stream.peer_address())
                                  : (stream.abort(), "abort");
        } else {
          return "remove the path: " + show(remove_file("socket"));
        }
      case 10:
        return "send nothing: " + show(stream.send(""));
      default:
        break;
    }
    std::string byte(1, static_cast<char>('a' + step[2] % 26));
    if (step[0] % 20 < 15) return "send: " + show(stream.send(byte));
    return "recv: " + show(stream.recv(byte, deadline)) + ' ' + byte;
  }

  Result<Listener> listen([[maybe_unused]] bool reuses) const {
    if constexpr (kIsTcp) {
      return TcpListener::listen(address_, {.reuse_address = reuses});
    } else {
      return UnixListener::listen("socket");
    }
  }

  Result<Stream> connect() const {
    if constexpr (kIsTcp) {
      return TcpStream::connect(address_);
    } else {
      return UnixStream::connect("socket");
    }
  }

  Address address_;
  Listener listener_;
  std::array<Stream, kSlots> streams_;
};

class Datagrams {
 public:
  explicit Datagrams(const Stage& stage) : host_(stage.address) {
    for (std::size_t slot = 0; slot < 2; ++slot)
      sockets_.at(slot) = UdpSocket::bind(address(slot)).value();
  }

  std::string perform(Step step, Deadline deadline) {
    const std::size_t slot = step[1] % kSlots;
    return fmt::format("{} ({}) {}", slot, step[2] % kSlots,
                       perform_on(sockets_.at(slot), step, deadline));
  }

 private:
  std::string perform_on(UdpSocket& socket, Step step, Deadline deadline) {
    constexpr std::array<std::size_t, 6> kSizes = {0, 1, 3, 9, 1400, 65'508};
    const Address other = address(step[2] % kSlots);
    std::string bytes(kSizes.at(step[3] % kSizes.size()), static_cast<char>('a' + step[3] % 26));
    switch (step[0] % 12) {
      case 0:
        return "bind: " + refill(socket, [&] { return UdpSocket::bind(other); });
      case 1:
        return socket.close(), "close";
      case 2:
        return "connect: " + show(socket.connect(other));
      case 3:
      case 4:
        return "send: " + show(socket.send(bytes));
      case 5:
      case 6:
      case 7:
        return "send_to: " + show(socket.send_to(bytes, other));
      default:
        const Result<Datagram> got = socket.recv(bytes, deadline);
        if (!got) return "recv: " + show(got.error());
        return fmt::format("recv: {} {} from {} {:.9}", got->size, got->is_truncated,
                           got->from.port - host_.port, bytes);
    }
  }

  Address address(std::size_t slot) const {
    return {host_.bytes, static_cast<std::uint16_t>(host_.port + slot)};
  }

  Address host_;
  std::array<UdpSocket, kSlots> sockets_;
};

class Files {
 public:
  explicit Files(const Stage& /*stage*/) {
    make_directory("w").value();
    make_directory("w/d").value();
    files_[0] = File::open("w/a", {.create = true}).value();
    files_[1] = File::open("w/d/a", {.create = true}).value();
  }

  std::string perform(Step step, Deadline /*deadline*/) {
    if (step[0] % 2 == 0)
      return fmt::format("{} {}", step[1] % kSlots, perform_on(files_.at(step[1] % kSlots), step));
    return fmt::format("{} ({}) {}", path(step[1]), path(step[2]), perform_on_path(step));
  }

 private:
  static std::string path(std::uint8_t number) {
    constexpr std::array kPaths = {"a",  "b",   "d",     "e",      "d/a",   "d/e",
                                   "a",  "d",   "d/e/a", "a/x",    "d/",    "a/",
                                   "b/", "d/.", "d/..",  "d/../b", "./e//a"};
    return std::string("w/") + kPaths.at(number % kPaths.size());
  }

  std::string perform_on_path(Step step) {
    const std::string first = path(step[1]);
    std::string second = path(step[2]);
    // Renaming a file onto its own directory, named with a slash, is wrong twice over. Which error
    // comes first depends on the kernel's version.
    if (second.ends_with('/') && first.starts_with(second)) second.pop_back();
    const auto has = [&](unsigned bit) { return (step[3] >> bit & 1U) != 0; };
    switch (step[0] / 2 % 10) {
      case 0:
      case 1:
        return "rename: " +
               show(has(0) ? rename_file(first, second) : rename_file_if_free(first, second));
      case 2:
        return "remove_file: " + show(remove_file(first));
      case 3:
      case 4:
        return "make_directory: " + show(make_directory(first));
      case 5:
        return "remove_directory: " + show(remove_directory(first));
      case 6:
        return has(0) || has(1) ? "list: " + show(list_directory(first))
                                : "sync_directory: " + show(sync_directory(first));
      case 7:
        return "read_file: " + show_bytes(read_file(first));
      default:
        const FileOptions options{.write = has(0),
                                  .create = has(1),
                                  .exclusive = has(2) && has(3),
                                  .truncate = has(4) && has(5)};
        return fmt::format(
                   "open {} into {}: ",
                   std::tuple(options.write, options.create, options.exclusive, options.truncate),
                   step[2] % kSlots) +
               refill(files_.at(step[2] % kSlots), [&] { return File::open(first, options); });
    }
  }

  static std::string show_bytes(const Result<std::string>& text) {
    return text ? fmt::format("{} bytes, hash {:x}", text->size(), std::hash<std::string>()(*text))
                : show(text.error());
  }

  static std::string perform_on(File& file, Step step) {
    constexpr std::array<std::size_t, 7> kSizes = {0, 1, 5, 511, 512, 700, 5000};
    const std::size_t offset = kSizes.at(step[2] % kSizes.size());
    const std::size_t size = kSizes.at(step[3] % kSizes.size());
    std::string bytes(size, static_cast<char>(step[3]));
    const auto said = [&](const char* verb, const auto& result) {
      return fmt::format("{} {}+{}: {}", verb, offset, size, show(result));
    };
    switch (step[0] / 2 % 10) {
      case 0:
      case 1:
        return said("write_at", file.write_at(bytes, offset));
      case 2:
        return said("append", file.append(bytes));
      case 3:
        return said("truncate", file.truncate(offset));
      case 4:
        return said("allocate", file.allocate(offset, size));
      case 5:
        // The size of a directory is the file system's own affair.
        return bytes.resize(1), file.read_at(bytes, 0) ? said("size", file.size()) : "no size";
      case 6:
        if (step[2] % 4 == 0) return file.close(), "close";
        if (step[2] % 4 == 1)
          return said("sync", step[3] % 2 == 0 ? file.sync() : file.sync_data());
        [[fallthrough]];
      default:
        bytes += '?';
        const Result<std::size_t> count = file.read_at(bytes, offset);
        return said("read_at", count) + ' ' + show_bytes(bytes);
    }
  }

  std::array<File, kSlots> files_;
};

template <class Performer>
std::vector<std::string> perform_with(const Script& script, const Stage& stage) {
  Performer performer(stage);
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < script.steps.size(); ++i) {
    if (stage.pause != 0s) sleep(stage.pause).value();
    const bool will_finish = i < stage.will_finish.size() && stage.will_finish[i];
    lines.push_back(performer.perform(script.steps[i], will_finish ? 1s : 0s));
  }
  return lines;
}

}  // namespace

std::vector<std::string> perform(const Script& script, const Stage& stage) {
  constexpr std::array kPerformers = {perform_with<Streams<TcpStream, TcpListener>>,
                                      perform_with<Streams<UnixStream, UnixListener>>,
                                      perform_with<Datagrams>, perform_with<Files>};
  return kPerformers.at(static_cast<std::size_t>(script.subject))(script, stage);
}

}  // namespace weft::differential
