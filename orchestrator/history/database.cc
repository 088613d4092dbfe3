#include "history/database.h"

#include <sqlite3.h>

#include "util/error.h"

namespace kverdict {

Database::Database(const std::filesystem::path& file)
    : file_(file), handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int status = sqlite3_open(std::filesystem::absolute(file).c_str(), &handle);
  handle_.reset(handle);
  if (status != SQLITE_OK) Fail();
  sqlite3_busy_timeout(handle, 10000);
}

void Database::Fail() const {
  throw HostError(file_.string() + ": " + sqlite3_errmsg(handle_.get()));
}

void Database::Script(const std::string& sql) {
  if (sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) Fail();
}

std::vector<std::vector<Database::Field>> Database::Query(
    const std::string& sql, const std::vector<Argument>& arguments) const {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) Fail();
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  for (int i = 0; i < std::ssize(arguments); ++i) {
    if (const auto* text = std::get_if<std::string>(&arguments[i])) {
      sqlite3_bind_text(statement, i + 1, text->data(), static_cast<int>(text->size()), nullptr);
    } else if (const int* whole = std::get_if<int>(&arguments[i])) {
      sqlite3_bind_int(statement, i + 1, *whole);
    } else {
      sqlite3_bind_double(statement, i + 1, std::get<double>(arguments[i]));
    }
  }
  std::vector<std::vector<Field>> rows;
  for (int status = 0; (status = sqlite3_step(statement)) != SQLITE_DONE;) {
    if (status != SQLITE_ROW) Fail();
    std::vector<Field>& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const double number = sqlite3_column_double(statement, column);
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
      row.push_back({text != nullptr ? text : "", number});
    }
  }
  return rows;
}

}  // namespace kverdict
