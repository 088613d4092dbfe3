// JUnit XML, one test case for each cell.

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <pugixml.hpp>
#include <sstream>

#include "reports/formats.h"
#include "reports/wording.h"
#include "util/text.h"

namespace kverdict {
namespace {

// XML has no way to write these two characters.
std::string ForXml(std::string_view text) {
  std::string shown = Inert(text);
  for (const char* banned : {"\xef\xbf\xbe", "\xef\xbf\xbf"})
    boost::replace_all(shown, banned, "?");
  return shown;
}

}  // namespace

std::string RenderJunit(const Results& results, const ReportSettings& settings) {
  // By Verdict. What is inconclusive must not show as green.
  constexpr std::array kElements = {"", "failure", "error", "error", "skipped", "skipped"};
  const auto element_of = [&](const CellResult& cell) -> std::string_view {
    return kElements.at(static_cast<std::size_t>(cell.verdict));
  };
  const std::vector<CellResult> cells = CellsForMachines(results);
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  suite.append_attribute("name") = ForXml(results.title).c_str();
  suite.append_attribute("tests") = cells.size();
  suite.append_attribute("failures") = std::ranges::count(cells, "failure", element_of);
  suite.append_attribute("errors") = std::ranges::count(cells, "error", element_of);
  suite.append_attribute("skipped") = std::ranges::count(cells, "skipped", element_of);
  suite.append_attribute("time") = std::lround(results.provenance.seconds);
  for (const CellResult& cell : cells) {
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = ForXml(cell.test).c_str();
    test.append_attribute("name") = ForXml(cell.id).c_str();
    const bool passed = cell.verdict == Verdict::kPass;
    pugi::xml_node outcome = test.append_child(passed ? "system-out" : element_of(cell).data());
    if (!passed) {
      outcome.append_attribute("type") = ToString(cell.verdict).c_str();
      outcome.append_attribute("message") = ForXml(cell.reason).c_str();
    }
    outcome.text() = ForXml(CellDetails(cell, settings)).c_str();
  }
  suite.append_child("system-out").text() =
      ForXml(VerdictWord(results.verdict) + " " + Headline(results)).c_str();
  std::ostringstream text;
  document.save(text, " ");
  return text.str();
}

}  // namespace kverdict
