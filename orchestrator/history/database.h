// An SQLite file. Values are always bound, never spliced into SQL.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <variant>
#include <vector>

struct sqlite3;

namespace kverdict {

class Database {
 public:
  using Argument = std::variant<std::string, int, double>;
  struct Field {
    std::string text;
    double number = 0;
  };

  // These throw HostError.
  explicit Database(const std::filesystem::path& file);
  void Script(const std::string& sql);
  std::vector<std::vector<Field>> Query(const std::string& sql,
                                        const std::vector<Argument>& arguments = {}) const;

 private:
  [[noreturn]] void Fail() const;

  std::filesystem::path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace kverdict
