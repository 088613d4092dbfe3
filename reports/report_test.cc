#include "reports/report.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "reports/text_layout.h"
#include "results/store.h"
#include "util/error.h"
#include "util/files.h"
#include "util/text.h"

namespace kverdict {
namespace {

using testing::HasSubstr;
using testing::Not;

// A failed run that has `text` wherever a stranger's text can be.
Results RunWith(const std::string& text) {
  const Estimate estimate{3, 1, 0.5, 2, 0.1};
  return {
      .verdict = Verdict::kFail,
      .complete = true,
      .title = text,
      .message_id = text,
      .caveats = {text},
      .notes = {text},
      .provenance = {.command = {"kverdict", "review", text}},
      .series = {.unreached = {text}, .moves = {{{text, text}}}},
      .kernels = {{.name = "subject", .release = text, .patches = {{text}}, .warnings = {text}}},
      .costs = {{text, "instructions", 1, 2, 0, true}},
      .cells = {
          {.id = text,
           .test = text,
           .verdict = Verdict::kFail,
           .reason = text,
           .title = text,
           .arms = {{"base", "base"}, {text, "subject"}},
           .rounds = 3,
           .rows = {{.name = text, .arms = {{text, estimate}}, .values = {{text, {1, 1, 1}}}}},
           .criteria = {{.text = text, .value = estimate, .reason = text}},
           .findings = {{.fault = {Fault::Kind::kSplat, text, text}}},
           .witness = text}}};
}

std::string Rendered(const std::string& format, const Results& results) {
  return RenderReport(format, results, {.run = "run", .pages = "pages"});
}

const std::string kHostile =
    "</script><img src=x>]]>\nBcc: x@example.org\r\nok 7 forged # SKIP\x1b[2J\xff\xef\xbf\xbf";

Results ReviewWith(const std::string& text) {
  Results review = RunWith(text);
  review.plan.review = true;
  review.thread = {text, {text}, {text}, text};
  return review;
}

TEST(Report, AReviewsMailIsAReplyOfAtMostFortyLines) {
  Results review = ReviewWith("a few words that are repeated, a few words that are repeated");
  review.message_id = "<id@example.org>";
  review.thread = {
      "[PATCH v2 0/3] Title", {"a@example.org"}, {"b@example.org", "A@example.org"}, "/home/a/x"};
  review.provenance.command = {"kverdict", "review", "/home/a/x", "--out", "/home/a/y"};
  for (int i = 0; i < 50; ++i) {
    review.cells.push_back(review.cells[0]);
    review.cells.back().test += std::to_string(i);
    review.series.moves->push_back({std::to_string(i), "metric", Unit::kCount, 1, 2});
  }
  const std::string mail = Rendered("mail", review);
  EXPECT_LE(Lines(mail).size(), 40U);
  EXPECT_THAT(
      mail, HasSubstr("To: a@example.org\nCc: b@example.org\nSubject: Re: [PATCH v2 0/3] Title\n"));
  EXPECT_THAT(mail, HasSubstr("b4 mbox -n series.mbox id@example.org\n"));
  EXPECT_THAT(mail, Not(HasSubstr("/home")));
}

TEST(Report, AStrangersTextStaysInertInAReviewsAnswer) {
  for (const char* format : {"text", "mail", "html"}) {
    const std::string report = Rendered(format, ReviewWith(kHostile));
    for (const char* active : {"\x1b", "\xff", "\r"})
      EXPECT_THAT(report, Not(HasSubstr(active))) << format;
  }
  EXPECT_THAT(Rendered("html", ReviewWith(kHostile)), Not(HasSubstr("<img")));
  EXPECT_THAT(Rendered("mail", ReviewWith(kHostile)), Not(HasSubstr("\nBcc:")));
}

TEST(Report, AStrangersTextStaysInertInEveryFormat) {
  for (const std::string& format : ReportFormats()) {
    const std::string report = Rendered(format, RunWith(kHostile));
    for (const char* active : {"\x1b", "\xff", "\r"})
      EXPECT_THAT(report, Not(HasSubstr(active))) << format;
  }
  EXPECT_THAT(Rendered("html", RunWith(kHostile)), Not(HasSubstr("<img")));
  EXPECT_THAT(Rendered("ktap", RunWith(kHostile)),
              Not(testing::AnyOf(HasSubstr("\nok"), HasSubstr("# SKIP"))));
  EXPECT_THAT(Rendered("mail", RunWith(kHostile)), Not(HasSubstr("\nBcc:")));
}

TEST(Report, AnyTextLeavesTheFormatsWellFormed) {
  EXPECT_TRUE(rc::check([](const std::string& text, std::uint8_t length) {
    const Results results = RunWith(text + " " + std::string(length, 'x'));
    pugi::xml_document junit;
    RC_ASSERT(bool(junit.load_string(Rendered("junit", results).c_str())));
    RC_ASSERT(junit.select_nodes("//testcase/failure").size() == 1U);
    RC_ASSERT(nlohmann::json::parse(Rendered("kcidb", results))["tests"][0]["status"]
                  .get<std::string>() == "FAIL");
    Results mailed = results;
    mailed.message_id = "id@example.org";
    const std::string mail = Rendered("mail", mailed);
    for (const std::string_view line : Lines(mail)) RC_ASSERT(Width(line) <= 72U);
    RC_ASSERT(mail.find("\nIn-Reply-To: <id@example.org>\n") != std::string::npos);
  }));
}

TEST(Report, ARunThatJudgedNothingIsNotGreenForMachines) {
  const Results results{.verdict = Verdict::kInconclusive,
                        .cells = {{.id = "t", .verdict = Verdict::kSkip}}};
  EXPECT_THAT(Rendered("ktap", results), HasSubstr("not ok 2 verdict"));
  EXPECT_THAT(Rendered("junit", results), HasSubstr("errors=\"1\""));
}

TEST(Store, AStoredRunGivesTheSameReport) {
  const TempDir run;
  SaveResults(RunWith("a"), run.path());
  EXPECT_EQ(Rendered("html", LoadResults(run.path())), Rendered("html", RunWith("a")));
  WriteFileAtomically(run.path() / kResultsFile, R"({"format": 1, "verdict": "splendid"})");
  EXPECT_THROW(LoadResults(run.path()), InputError);
}

TEST(Comparison, RefusesToMixModes) {
  Results other = RunWith("a");
  EXPECT_THAT(RenderComparison(RunWith("a"), other, {}), HasSubstr("0 verdicts changed"));
  other.cells[0].mode = Mode::kKvm;
  EXPECT_THROW(RenderComparison(RunWith("a"), other, {}), InputError);
}

}  // namespace
}  // namespace kverdict
