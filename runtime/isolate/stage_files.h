// Files and directories for isolates, staged as stage.h says. Operations that are pending together
// finish in any order, so stage a sync only when the writes have completed.
#pragma once

#include <cstdint>
#include <string_view>

#include "weft/runtime/isolate/stager.h"

namespace weft::stage {

template <class Self>
[[nodiscard]] Result<> open(Self& self, std::string_view path, const FileOptions& options = {},
                            std::uint64_t tag = 0, Site site = Site::current()) {
  return detail::Stager::of<Opened>(self, tag, site)
      .stage({.kind = detail::Command::Kind::open, .options = options, .path = path});
}

// `room` comes back, cut to what was read.
template <class Self>
[[nodiscard]] Result<> read_at(Self& self, File& file, Buffer&& room, std::uint64_t offset,
                               std::uint64_t tag = 0, Site site = Site::current()) {
  return detail::Stager::of<FileRead>(self, tag, site)
      .stage({.kind = detail::Command::Kind::read, .destination = room.bytes(), .offset = offset},
             descriptor_of(file), room);
}

template <class Self>
[[nodiscard]] Result<> write_at(Self& self, File& file, Buffer&& bytes, std::uint64_t offset,
                                std::uint64_t tag = 0, Site site = Site::current()) {
  return detail::Stager::of<Written>(self, tag, site)
      .stage({.kind = detail::Command::Kind::write,
              .transfers_all = true,
              .source = bytes.bytes(),
              .offset = offset},
             descriptor_of(file), bytes);
}

template <class Self>
[[nodiscard]] Result<> append(Self& self, File& file, Buffer&& bytes, std::uint64_t tag = 0,
                              Site site = Site::current()) {
  return detail::Stager::of<Written>(self, tag, site)
      .stage(
          {.kind = detail::Command::Kind::append, .transfers_all = true, .source = bytes.bytes()},
          descriptor_of(file), bytes);
}

template <class Self>
[[nodiscard]] Result<> sync(Self& self, File& file, std::uint64_t tag = 0,
                            Site site = Site::current()) {
  return detail::Stager::of<Completed>(self, tag, site)
      .stage({.kind = detail::Command::Kind::sync}, descriptor_of(file));
}

template <class Self>
[[nodiscard]] Result<> sync_data(Self& self, File& file, std::uint64_t tag = 0,
                                 Site site = Site::current()) {
  return detail::Stager::of<Completed>(self, tag, site)
      .stage({.kind = detail::Command::Kind::sync_data}, descriptor_of(file));
}

template <class Self>
[[nodiscard]] Result<> truncate(Self& self, File& file, std::uint64_t size, std::uint64_t tag = 0,
                                Site site = Site::current()) {
  return detail::Stager::of<Completed>(self, tag, site)
      .stage({.kind = detail::Command::Kind::truncate, .length = size}, descriptor_of(file));
}

template <class Self>
[[nodiscard]] Result<> allocate(Self& self, File& file, std::uint64_t offset, std::uint64_t length,
                                std::uint64_t tag = 0, Site site = Site::current()) {
  return detail::Stager::of<Completed>(self, tag, site)
      .stage({.kind = detail::Command::Kind::allocate, .offset = offset, .length = length},
             descriptor_of(file));
}

template <class Self>
[[nodiscard]] Result<> size(Self& self, File& file, std::uint64_t tag = 0,
                            Site site = Site::current()) {
  return detail::Stager::of<FileSize>(self, tag, site)
      .stage({.kind = detail::Command::Kind::size}, descriptor_of(file));
}

template <class Self>
[[nodiscard]] Result<> rename_file(Self& self, std::string_view from, std::string_view to,
                                   std::uint64_t tag = 0, Site site = Site::current()) {
  return detail::Stager::of<Completed>(self, tag, site)
      .stage({.kind = detail::Command::Kind::rename, .path = from, .new_path = to});
}

template <class Self>
[[nodiscard]] Result<> rename_file_if_free(Self& self, std::string_view from, std::string_view to,
                                           std::uint64_t tag = 0, Site site = Site::current()) {
  return detail::Stager::of<Completed>(self, tag, site)
      .stage({.kind = detail::Command::Kind::rename_new, .path = from, .new_path = to});
}

template <class Self>
[[nodiscard]] Result<> remove_file(Self& self, std::string_view path, std::uint64_t tag = 0,
                                   Site site = Site::current()) {
  return detail::Stager::of<Completed>(self, tag, site)
      .stage({.kind = detail::Command::Kind::remove_file, .path = path});
}

template <class Self>
[[nodiscard]] Result<> make_directory(Self& self, std::string_view path, std::uint64_t tag = 0,
                                      Site site = Site::current()) {
  return detail::Stager::of<Completed>(self, tag, site)
      .stage({.kind = detail::Command::Kind::make_directory, .path = path});
}

template <class Self>
[[nodiscard]] Result<> remove_directory(Self& self, std::string_view path, std::uint64_t tag = 0,
                                        Site site = Site::current()) {
  return detail::Stager::of<Completed>(self, tag, site)
      .stage({.kind = detail::Command::Kind::remove_directory, .path = path});
}

template <class Self>
[[nodiscard]] Result<> list_directory(Self& self, std::string_view path, std::uint64_t tag = 0,
                                      Site site = Site::current()) {
  return detail::Stager::of<Listed>(self, tag, site)
      .stage({.kind = detail::Command::Kind::list_directory, .path = path});
}

template <class Self>
[[nodiscard]] Result<> sync_directory(Self& self, std::string_view path, std::uint64_t tag = 0,
                                      Site site = Site::current()) {
  return detail::Stager::of<Completed>(self, tag, site)
      .stage({.kind = detail::Command::Kind::sync_directory, .path = path});
}

}  // namespace weft::stage
