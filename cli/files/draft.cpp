#include "cli/files/draft.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <utility>

#include "cli/files/bytes.hpp"

namespace ringlet::cli {
namespace {

// A signal may reach any thread. Whoever sets `names_taken` has the names to itself.
std::atomic_flag names_taken;
std::atomic<int> pending_signal = 0;
std::vector<const std::string*> draft_names;

void remove_drafts_and_end(int signal) {
  pending_signal = signal;
  if (names_taken.test_and_set()) return;
  for (const std::string* name : draft_names) unlink(name->c_str());
  std::signal(signal, SIG_DFL);
  kill(getpid(), signal);
}

// Puts off a signal's ending of the program while names change.
class Uninterrupted {
 public:
  Uninterrupted() {
    while (names_taken.test_and_set()) pause();
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() {
    names_taken.clear();
    if (pending_signal != 0) remove_drafts_and_end(pending_signal);
  }
};

void catch_signals() {
  // A limit on the size of files then fails the write, where it would have ended the program.
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = remove_drafts_and_end;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

// The open file that such a name stands for. Replacing it would lose what others have written.
std::optional<int> named_descriptor(const std::string& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (!path.starts_with(folder)) continue;
    int descriptor = 0;
    const char* end = path.data() + path.size();
    const auto [stop, error] = std::from_chars(path.data() + folder.size(), end, descriptor);
    if (error == std::errc() && stop == end) return descriptor;
  }
  return std::nullopt;
}

bool is_stream(const std::string& path) {
  struct stat status {};
  return named_descriptor(path) ||
         (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

std::optional<std::pair<dev_t, ino_t>> regular_file_identity(const std::string& path) {
  struct stat status {};
  const std::optional<int> descriptor = named_descriptor(path);
  const int result = descriptor ? fstat(*descriptor, &status) : stat(path.c_str(), &status);
  if (result != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

// Ends with a slash.
std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

// Through any symbolic links, so that they survive. The file itself need not exist.
std::string real_path(std::string path) {
  constexpr int most_links = 40;
  std::array<char, PATH_MAX> text{};
  for (int links = 0; links < most_links; ++links) {
    const ssize_t length = readlink(path.c_str(), text.data(), text.size());
    if (length <= 0) break;
    path = (text[0] == '/' ? "" : folder_of(path)) + std::string(text.data(), length);
  }
  if (realpath(folder_of(path).c_str(), text.data()) == nullptr) return path;
  return text.data() + ("/" + path.substr(path.rfind('/') + 1));
}

std::string path_of_descriptor(int descriptor) {
  return "/proc/self/fd/" + std::to_string(descriptor);
}

// A file with no name vanishes with the process, however that ends. Not every file system has them.
int open_nameless([[maybe_unused]] const std::string& folder) {
#ifdef O_TMPFILE
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0 || access(path_of_descriptor(descriptor).c_str(), F_OK) == 0)
    return descriptor;
  close(descriptor);
#endif
  return -1;
}

}  // namespace

bool is_standard_output(const std::string& path) { return named_descriptor(path) == STDOUT_FILENO; }

void check_writable(const std::string& path) {
  const std::string name = "'" + path + "'";
  if (const std::optional<int> descriptor = named_descriptor(path)) {
    // One that closes at an exec was not inherited, but is the program's own.
    const bool inherited = fcntl(*descriptor, F_GETFD) == 0;
    errno = ENOENT;
    require_success(inherited, "cannot write", name);
  }
  if (is_stream(path)) return;
  const std::string target = real_path(path);
  struct stat status {};
  const bool folder = stat(target.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
  errno = path.empty() ? ENOENT : EISDIR;
  require_success(!folder, "cannot write", name);
  require_success(access(target.c_str(), W_OK) == 0 || errno == ENOENT, "cannot write", name);
  require_success(access(folder_of(target).c_str(), W_OK) == 0, "cannot write in the folder of",
                  name);
}

bool is_same_file(const std::string& first, const std::string& second) {
  if (named_descriptor(first) || named_descriptor(second)) {
    const auto identity = regular_file_identity(first);
    return named_descriptor(first) == named_descriptor(second) ||
           (identity && identity == regular_file_identity(second));
  }
  return !is_stream(first) && !is_stream(second) && real_path(first) == real_path(second);
}

Draft::Draft(const std::string& path)
    : shown_name_(path == "-" ? "to the standard output" : "'" + path + "'") {
  catch_signals();
  if (const std::optional<int> named = named_descriptor(path)) {
    descriptor_ = dup(*named);
  } else if (is_stream(path)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    target_ = real_path(path);
    open_beside_target();
  }
  require(descriptor_ >= 0);
}

Draft::~Draft() {
  close(descriptor_);
  const Uninterrupted guard;
  if (!name_.empty()) unlink(name_.c_str());
  std::erase(draft_names, &name_);
}

void Draft::require(bool succeeded) const {
  require_success(succeeded, "cannot write", shown_name_);
}

void Draft::open_beside_target() {
  descriptor_ = open_nameless(folder_of(target_));
  if (descriptor_ < 0) take_name();
  struct stat old {};
  if (stat(target_.c_str(), &old) != 0) return;
  // The contents are worth having even where the owner or the mode cannot be kept.
  [[maybe_unused]] const bool kept =
      fchown(descriptor_, old.st_uid, old.st_gid) == 0 || fchown(descriptor_, -1, old.st_gid) == 0;
  fchmod(descriptor_, old.st_mode & 0777);
}

// Names the open file, or makes one.
void Draft::take_name() {
  const Uninterrupted guard;
  const std::string stem = folder_of(target_) + ".ringlet-" + std::to_string(getpid()) + "-";
  for (int attempt = 0; name_.empty(); ++attempt) {
    const std::string name = stem + std::to_string(attempt);
    const int result = descriptor_ >= 0
                           ? linkat(AT_FDCWD, path_of_descriptor(descriptor_).c_str(), AT_FDCWD,
                                    name.c_str(), AT_SYMLINK_FOLLOW)
                           : descriptor_ =
                                 open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    require(result >= 0 || errno == EEXIST);
    if (result >= 0) name_ = name;
  }
  draft_names.push_back(&name_);
}

void Draft::write(std::string_view bytes) {
  // A signal is handled only between two writes.
  constexpr std::size_t most = std::size_t{1} << 24;
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.substr(0, most).size());
    require(count >= 0 || errno == EINTR);
    if (count > 0) bytes.remove_prefix(count);
  }
}

void Draft::commit(const std::vector<Draft*>& drafts) {
  std::vector<Draft*> files = drafts;
  std::erase_if(files, [](const Draft* draft) { return draft->target_.empty(); });
  for (const Draft* draft : files)
    draft->require(fsync(draft->descriptor_) == 0 || errno == EINVAL);
  for (Draft* draft : files) {
    if (draft->name_.empty()) draft->take_name();
  }
  const Uninterrupted guard;
  for (Draft* draft : files) {
    draft->require(std::rename(draft->name_.c_str(), draft->target_.c_str()) == 0);
    draft->name_.clear();
  }
}

void write_file(const std::string& path, std::span<const std::byte> contents) {
  Draft draft(path);
  draft.write(as_text(contents));
  Draft::commit({&draft});
}

}  // namespace ringlet::cli
