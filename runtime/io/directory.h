// Names of files. These calls wait and fail as a File's do. What they change is durable only after
// sync_directory() of the directory that holds the name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "weft/runtime/platform/clock.h"
#include "weft/runtime/platform/error.h"
#include "weft/runtime/platform/site.h"

namespace weft {

// Atomically, replacing whatever is at `to`. It renames directories too.
[[nodiscard]] Result<> rename_file(std::string_view from, std::string_view to,
                                   Deadline deadline = {}, Site site = Site::current());
// The same, but fails with EEXIST if something is at `to`.
[[nodiscard]] Result<> rename_file_if_free(std::string_view from, std::string_view to,
                                           Deadline deadline = {}, Site site = Site::current());

// A File that is open keeps working.
[[nodiscard]] Result<> remove_file(std::string_view path, Deadline deadline = {},
                                   Site site = Site::current());

// Its parent must exist.
[[nodiscard]] Result<> make_directory(std::string_view path, Deadline deadline = {},
                                      Site site = Site::current());
// Makes it and its parents, where they are missing. Unlike the other calls, this one is durable.
[[nodiscard]] Result<> make_directories(std::string_view path, Deadline deadline = {},
                                        Site site = Site::current());
// It must be empty.
[[nodiscard]] Result<> remove_directory(std::string_view path, Deadline deadline = {},
                                        Site site = Site::current());

// The names in it, sorted, without "." and "..".
[[nodiscard]] Result<std::vector<std::string>> list_directory(std::string_view path,
                                                              Deadline deadline = {},
                                                              Site site = Site::current());

[[nodiscard]] Result<> sync_directory(std::string_view path, Deadline deadline = {},
                                      Site site = Site::current());

namespace detail {
// The one that holds the last name in `path`.
std::string_view directory_of(std::string_view path);
}  // namespace detail

}  // namespace weft
