#include "driver/cli/batch.h"

#include <algorithm>
#include <atomic>
#include <set>
#include <thread>

#include "driver/cli/allocator.h"
#include "driver/cli/build_record.h"
#include "driver/cli/c_header.h"
#include "driver/cli/console.h"
#include "driver/cli/depfile.h"
#include "driver/cli/files.h"
#include "driver/cli/report.h"
#include "driver/cli/user_error.h"
#include "driver/cli/worker.h"

namespace hone::cli {
namespace {

// Deals out jobs to threads.
struct Turns {
  std::span<const size_t> jobs;
  std::atomic<size_t> next = 0;

  std::optional<size_t> take() {
    const size_t turn = next++;
    return turn < jobs.size() ? std::optional(jobs[turn]) : std::nullopt;
  }
};

class Batch {
 public:
  explicit Batch(const Arguments& arguments)
      : arguments_(arguments),
        jobs_(plan_jobs(arguments)),
        worker_(arguments),
        entries_(arguments.report ? jobs_.size() : 0),
        sources_(arguments.depfile || arguments.report ? jobs_.size() : 0) {
    if (arguments.record) record_.emplace(*arguments.record, arguments);
  }

  int run() {
    std::vector<size_t> pending = jobs_to_run();
    if (!is_little_work(pending)) use_fast_allocator();
    console_.emplace(pending.size());
    if (!arguments_.links) {
      in_parallel(pending, [&](Turns& turns) { make_each(turns); });
    } else if (!pending.empty()) {
      link(pending);
    }
    console_.reset();
    if (!statistics_.passes.empty()) std::fputs(format_statistics(statistics_).c_str(), stderr);
    if (record_) record_->save();
    for (const std::optional<std::string>& summary : {arguments_.report, arguments_.depfile}) {
      for (size_t i = 0; summary && i < sources_.size(); ++i) protect(sources_[i], *summary);
    }
    if (arguments_.report) write_named(*arguments_.report, format_report(jobs_, entries_));
    if (arguments_.depfile && status_ == 0) write_named(*arguments_.depfile, all_rules());
    return status_;
  }

 private:
  // A report and statistics are of every job, and linked stages stand or fall together.
  std::vector<size_t> jobs_to_run() {
    std::vector<size_t> pending;
    const Options& options = arguments_.options;
    const bool may_skip =
        record_ && !arguments_.report && !options.collect_statistics && !options.print_ir && !arguments_.links;
    for (size_t i = 0; i < jobs_.size(); ++i) {
      const auto sources = may_skip ? record_->sources_if_current(jobs_[i]) : std::nullopt;
      sources ? note_sources(i, *sources) : pending.push_back(i);
    }
    return pending;
  }

  bool is_little_work(const std::vector<size_t>& pending) const {
    constexpr uintmax_t kSmallModule = 32768;
    if (pending.size() != 1) return pending.empty();
    const Job& job = jobs_[pending[0]];
    std::error_code unknown;
    return job.language == Language::Binary && std::filesystem::file_size(job.input, unknown) < kSmallModule;
  }

  // Otherwise one large file that comes last would leave the other cores idle.
  void put_largest_first(std::vector<size_t>& pending) const {
    std::vector<uintmax_t> sizes(jobs_.size());
    std::error_code missing;
    for (const size_t i : pending) {
      sizes[i] = i > 0 && jobs_[i].input == jobs_[i - 1].input && sizes[i - 1] != 0
                     ? sizes[i - 1]
                     : std::filesystem::file_size(jobs_[i].input, missing);
    }
    std::ranges::stable_sort(pending, std::greater(), [&](size_t i) { return sizes[i]; });
  }

  // Runs `work` on each thread.
  template <class Work>
  void in_parallel(std::vector<size_t>& pending, Work&& work) {
    size_t threads = std::min<size_t>(arguments_.jobs, pending.size());
    if (arguments_.jobs == 0 && pending.size() > 1)
      threads = std::min<size_t>(std::thread::hardware_concurrency(), pending.size());
    if (threads > 1) put_largest_first(pending);
    Turns turns{pending};
    const auto take_turns = [&] { work(turns); };
    std::vector<std::thread> helpers;
    try {
      while (helpers.size() + 1 < threads) helpers.emplace_back(take_turns);
    } catch (const std::system_error&) {  // the system has no more threads to give, so fewer do the work
    }
    take_turns();
    for (std::thread& helper : helpers) helper.join();
  }

  // Small modules are written several at a time: the file system's code and ours push each other out of the caches.
  void make_each(Turns& turns) {
    constexpr size_t kMostHeldWords = 16384;
    std::vector<std::pair<size_t, Product>> held;
    size_t words = 0;
    const auto deliver_held = [&] {
      for (auto& made : held) guarded(made.first, [&] { deliver(made.first, std::move(made.second)); });
      held.clear();
      words = 0;
    };
    while (const std::optional<size_t> i = turns.take()) {
      if (jobs_[*i].language != Language::Binary) deliver_held();
      guarded(*i, [&] {
        const Result& result = held.emplace_back(*i, worker_.make(jobs_[*i])).second.result;
        words += result.status == Status::Ok ? result.words.size() : kMostHeldWords;
      });
      if (words >= kMostHeldWords) deliver_held();
      console_->count_one_done();
    }
    deliver_held();
  }

  template <class Work>
  void guarded(size_t i, Work&& work) {
    try {
      work();
    } catch (const SourceError& error) {
      fail(i, kBadInput,
           error.what() +
               (jobs_[i].variation ? display_name(jobs_[i]) + ": note: in the variant " + jobs_[i].name + "\n" : ""));
    } catch (const UserError& error) {
      fail(i, kBadInput, std::string("spirv-hone: ") + error.what() + "\n");
    } catch (const std::exception& error) {
      fail(i, kBadInput, "spirv-hone: " + display_name(jobs_[i]) + ": " + error.what() + "\n");
    }
  }

  void link(std::vector<size_t>& pending) {
    std::vector<Loaded> loaded(jobs_.size());
    in_parallel(pending, [&](Turns& turns) {
      while (const std::optional<size_t> i = turns.take()) {
        guarded(*i, [&] { loaded[*i] = load(jobs_[*i], arguments_.glsl); });
        console_->count_one_done();
      }
    });
    if (status_ != 0) return;
    std::vector<Product> products = worker_.link(jobs_, loaded);
    FileSet files;
    for (size_t i = 0; i < jobs_.size(); ++i) guarded(i, [&] { write_output(i, products[i], files); });
    if (status_ != 0) return;
    naming(arguments_.output_folder.value_or(""), [&] { files.commit(); });
    for (size_t i = 0; i < jobs_.size(); ++i) guarded(i, [&] { note_done(i, std::move(products[i])); });
  }

  void fail(size_t i, int status, const std::string& lines) {
    console_->print(lines);
    if (!entries_.empty()) entries_[i].error = lines.substr(0, lines.size() - 1);
    const std::scoped_lock lock(mutex_);
    status_ = std::max(status_, status);
  }

  void deliver(size_t i, Product product) {
    FileSet files;
    write_output(i, product, files);
    naming(jobs_[i].output, [&] { files.commit(); });
    if (product.result.status == Status::Ok) note_done(i, std::move(product));
  }

  // Or else says why there is none.
  void write_output(size_t i, const Product& product, FileSet& files) {
    const Job& job = jobs_[i];
    const Result& result = product.result;
    if (!product.warnings.empty()) console_->print(product.warnings);
    if (result.status != Status::Ok) {
      if (result.message.empty()) return;  // another linked stage has the message
      const bool is_ours = result.status == Status::InternalError;
      return fail(i, is_ours ? kOurFault : kBadInput,
                  "spirv-hone: " + display_name(job) + (job.variation ? " (" + job.name + "): " : ": ") +
                      (is_ours ? "internal error, a bug in spirv-hone; nothing was written: " : "") + result.message +
                      "\n");
    }
    if (job.output.empty()) return;
    const std::string_view bytes(reinterpret_cast<const char*>(result.words.data()), result.words.size() * 4);
    if (job.language != Language::Binary || arguments_.writes_headers) protect(product.files, job.output);
    naming(shown(job.output), [&] {
      files.add(job.output, arguments_.writes_headers ? c_header(job.name, result.words) : bytes, !arguments_.links);
    });
  }

  void note_done(size_t i, Product product) {
    const Job& job = jobs_[i];
    Result& result = product.result;
    note_sources(i, product.files);
    if (record_) record_->note_built(job, product.files, product.absent_files);
    if (!entries_.empty()) {
      entries_[i] = {"",
                     product.before,
                     measure(result.words),
                     product.load_time,
                     product.optimize_time,
                     std::move(result.variables_in_memory)};
    }
    if (arguments_.options.print_ir) console_->print((jobs_.size() > 1 ? "; " + job.input + "\n" : "") + result.ir);
    const std::scoped_lock lock(mutex_);
    statistics_.add(result.statistics);
  }

  // Only reading shows what a source includes, and where links lead.
  static void protect(const std::vector<std::string>& sources, const std::string& output) {
    std::error_code missing;
    if (output == "-" || !std::filesystem::exists(output, missing)) return;
    for (const std::string& source : sources) {
      if (std::filesystem::equivalent(source, output, missing))
        throw UserError(std::string(output).append(": writing it would overwrite the input ").append(source));
    }
  }

  static std::string shown(const std::string& output) { return output == "-" ? "<stdout>" : output; }

  static void write_named(const std::string& file, std::string_view bytes) {
    naming(shown(file), [&] { write_file(file, bytes); });
  }

  void note_sources(size_t i, const std::vector<std::string>& files) {
    const Job& job = jobs_[i];
    if (!sources_.empty()) {
      sources_[i] = files;
    }
    if (arguments_.writes_depfiles && !arguments_.depfile) {
      write_named(depfile_of(job), make_rule(arguments_.depfile_target.value_or(job.output), files));
    }
  }

  std::string all_rules() const {
    if (arguments_.depfile_target) {
      std::set<std::string> all;
      for (const std::vector<std::string>& files : sources_) all.insert(files.begin(), files.end());
      return make_rule(*arguments_.depfile_target, {all.begin(), all.end()});
    }
    std::string rules;
    for (size_t i = 0; i < jobs_.size(); ++i) rules += make_rule(jobs_[i].output, sources_[i]);
    return rules;
  }

  const Arguments& arguments_;
  const std::vector<Job> jobs_;
  Worker worker_;
  std::optional<BuildRecord> record_;
  std::optional<Console> console_;
  std::vector<ReportEntry> entries_;               // for each job, if there is to be a report
  std::vector<std::vector<std::string>> sources_;  // for each job, if there is a depfile or report for all
  std::mutex mutex_;                               // guards what follows
  int status_ = 0;
  Statistics statistics_;
};

}  // namespace

int run_batch(const Arguments& arguments) { return Batch(arguments).run(); }

}  // namespace hone::cli
