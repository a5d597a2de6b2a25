// The page of `bench --html`. It has no script, and loads nothing.
#include <math.h>
#include <stdlib.h>

#include "cli/report.h"
#include "cli/timings.h"

enum { RIVAL_COLOURS = 4 };

static const char opening[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>kernmint bench</title>\n<style>\n"
    ":root { color-scheme: light dark; --dim: #5c6470; --rule: #dfe3e8; --good: #16703a; --bad: #b3261e; }\n"
    "@media (prefers-color-scheme: dark) { :root { --dim: #a0a8b4; --rule: #363b43; --good: #6c9; --bad: #f88; } }\n"
    "body { font: 14px/1.4 system-ui, sans-serif; max-width: 90em; margin: 2em auto; padding: 0 1.5em; }\n"
    "ul { list-style: none; padding: 0; }\n"
    "li i { display: inline-block; width: .8em; height: .8em; margin-right: .5em; }\n"
    "table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }\n"
    "th, td { padding: .4em .6em; border-bottom: 1px solid var(--rule); text-align: right; }\n"
    "thead { position: sticky; top: 0; background: Canvas; }\n"
    "tfoot { font-weight: bold; }\n"
    ".text { text-align: left; overflow-wrap: anywhere; min-width: 14em; }\n"
    ".reason { text-align: left; white-space: pre-wrap; overflow-wrap: anywhere; }\n"
    "small, .note { color: var(--dim); font-weight: normal; }\n"
    "td small { display: block; }\n"
    ".bars { width: 22%; min-width: 8em; text-align: left; }\n"
    ".bars div { height: 9px; margin: 2px 0; }\n"
    ".bars div, li i { print-color-adjust: exact; }\n"
    ".faster { color: var(--good); }\n"
    ".slower, .fail { color: var(--bad); }\n"
    ".own { background: #0072b2; }\n"
    ".rival0 { background: #999; }\n.rival1 { background: #e69f00; }\n"
    ".rival2 { background: #cc79a7; }\n.rival3 { background: #009e73; }\n"
    "</style>\n<h1>kernmint bench</h1>\n";

// `before`, then `text` as HTML, then `after`.
static void print_between(FILE *page, const char *before, const char *text, const char *after) {
    fputs(before, page);
    print_escaped(page, text, SIZE_MAX);
    fputs(after, page);
}

static void print_devices(FILE *page, const struct strings *devices) {
    for (size_t i = 0; i < devices->count; i++)
        print_between(page, i ? "<span class=\"note\">, " : " <span class=\"note\">on ", devices->items[i], "</span>");
    fputs("</li>\n", page);
}

static void print_legend(FILE *page, const struct timings *timings, const double *means) {
    const size_t timed = timings_count(timings, TIME);
    fprintf(page, "<ul>\n<li><i class=\"own\"></i><b>This run</b> timed %zu of %zu kernels", timed, timings->count);
    print_devices(page, &timings->devices);
    for (size_t i = 0; i < timings->rivals.count; i++) {
        const size_t shared = timings_count(timings, speed_up_column(i));
        fprintf(page, "<li><i class=\"rival%zu\"></i>", i % RIVAL_COLOURS);
        print_between(page, "<b>", timings->rivals.items[i].name, "</b>");
        if (shared)
            fprintf(page, " takes <b>%.2f</b> times as long, over the %zu that it has", means[speed_up_column(i)],
                    shared);
        else
            fputs(" has none of these problems", page);
        print_devices(page, &timings->rivals.items[i].devices);
    }
    fputs("</ul>\n", page);
}

static void print_head(FILE *page, const struct rivals *rivals) {
    fputs("<table>\n<thead><tr><th class=\"text\">Kernel</th><th>Target<br><small>variant</small></th>"
          "<th>Time<br><small>&micro;s</small></th><th>GFLOP/s</th><th>GB/s</th>",
          page);
    for (size_t i = 0; i < rivals->count; i++)
        print_between(page, "<th>", basename(rivals->items[i].name),
                      "<br><small>&micro;s</small></th><th>Speed&#8209;up</th>");
    fprintf(page, "<th class=\"bars\">Time<br><small>%s; shorter is better</small></th></tr></thead>\n",
            rivals->count ? "each row to its own scale" : "all rows to one scale");
}

static void print_figures(FILE *page, const double *figures, size_t rival_count) {
    for (size_t column = 0; column < rival_time_column(rival_count); column++) {
        const double figure = figures[column];
        const char *verdict = figure > 1 + NOISE ? "faster" : figure < 1 - NOISE ? "slower" : "level";
        if (figure <= 0)
            fputs("<td>&ndash;</td>", page);
        else if (column >= FIRST_RIVAL && (column - FIRST_RIVAL) % 2)
            fprintf(page, "<td class=\"%s\">%.2f&times;</td>", verdict, figure);
        else
            fprintf(page, "<td>%.*f</td>", figure < 100 ? 2 : 1, figure);
    }
}

// `scale` is the time of a bar of full length.
static void print_bars(FILE *page, const struct rivals *rivals, const double *figures, double scale) {
    for (size_t i = 0; i < rivals->count; i++)
        scale = fmax(scale, figures[TIME] * fmax(1, figures[speed_up_column(i)]));
    const double own = scale > 0 ? 100 * figures[TIME] / scale : 0;
    fprintf(page, "<td class=\"bars\"><div class=\"own\" style=\"width: %.1f%%\" title=\"This run\"></div>", own);
    for (size_t i = 0; i < rivals->count; i++) {
        fprintf(page, "<div class=\"rival%zu\" style=\"width: %.1f%%\"", i % RIVAL_COLOURS,
                own * figures[speed_up_column(i)]);
        print_between(page, " title=\"", rivals->items[i].name, "\"></div>");
    }
    fputs("</td></tr>\n", page);
}

static void print_row(FILE *page, const struct rivals *rivals, const struct timing *row, double scale) {
    print_between(page, "<tr><td class=\"text\">", row->name, "");
    print_between(page, "<small>", row->problem, "</small></td>");
    print_between(page, "<td>", row->target, "");
    print_between(page, "<small>", row->variant, "</small></td>");
    if (row->verdict == PASS) {
        print_figures(page, row->figures, rivals->count);
        print_bars(page, rivals, row->figures, scale);
        return;
    }
    fprintf(page, "<td class=\"reason %s\" colspan=\"%zu\">", row->verdict == FAIL ? "fail" : "note",
            rival_time_column(rivals->count) + 1);
    print_between(page, row->verdict == FAIL ? "Failed: " : "Skipped: ", row->reason, "</td></tr>\n");
}

char *timings_page(const struct timings *timings) {
    char *text = nullptr;
    size_t size = 0;
    FILE *page = must(open_memstream(&text, &size));
    double *means = timings_means(timings), scale = 0;
    for (size_t i = 0; !timings->rivals.count && i < timings->count; i++)
        scale = fmax(scale, timings->rows[i].figures[TIME]);
    fputs(opening, page);
    print_legend(page, timings, means);
    print_head(page, &timings->rivals);
    fputs("<tbody>\n", page);
    for (size_t i = 0; i < timings->count; i++)
        print_row(page, &timings->rivals, &timings->rows[i], scale);
    fputs("</tbody>\n<tfoot><tr><td class=\"text\" colspan=\"2\">Geometric mean</td>", page);
    print_figures(page, means, timings->rivals.count);
    print_bars(page, &timings->rivals, means, scale);
    fputs(
        "</tfoot>\n</table>\n<p class=\"note\">A time is the median of warm runs, by the device's clock. A speed-up is "
        "the other time divided by this run's. Each mean is over the rows that have a figure in its column.</p>\n"
        "</html>\n",
        page);
    free(means);
    return text_of_stream(page, &text);
}
