#include "bin/train/replies.h"

#include "train/score.h"

#include <math.h>
#include <stdio.h>

enum { PROGRESS_STEPS = 500 };

static void send_frames(const GString *frames)
{
    if (fwrite(frames->str, 1, frames->len, stdout) != frames->len || fflush(stdout) != 0)
        exit(EXIT_FAILURE);
}

void reply_send(const Vsel__Reply *reply)
{
    g_autoptr(GString) frame = g_string_new(NULL);
    frame_append(frame, &reply->base);
    send_frames(frame);
}

void reply_progress(double done)
{
    static uint64_t reported;
    Vsel__Progress message = VSEL__PROGRESS__INIT;
    message.done = (uint64_t)(fmin(done, 1) * PROGRESS_STEPS);
    message.total = PROGRESS_STEPS;
    if (message.done > reported)
        reply_send(FRAME_REPLY(PROGRESS, progress, &message));
    reported = message.done;
}

void reply_file(const char *name, const GString *text)
{
    g_autoptr(GString) frames = g_string_new(NULL);
    frame_append_file(frames, 0, name, text);
    send_frames(frames);
}

void reply_done(int result, const struct error *error)
{
    Vsel__Done done = VSEL__DONE__INIT;
    done.code = frame_done_code(result);
    done.message = result < 0 ? (char *)error->message : NULL;
    reply_send(FRAME_REPLY(DONE, done, &done));
}

/* `message` has room for all the classes. */
static void describe_classes(const struct comparison *comparison, const struct trial *trial,
                             struct quality quality, Vsel__Score *message)
{
    message->pairs = quality.pairs;
    message->accuracy = quality.accuracy;
    message->precision = quality.precision;
    message->recall = quality.recall;
    message->f1 = quality.f1;
    for (uint32_t truth = 0; truth < MAX_CLASSES; truth++) {
        if (!confusion_has_class(&trial->confusion, truth))
            continue;
        message->classes[message->n_classes++] =
            (char *)class_name(trial->method->rule, truth, comparison->untimed);
        for (size_t guess = 0; guess < MAX_CLASSES; guess++)
            if (confusion_has_class(&trial->confusion, guess))
                message->confusion[message->n_confusion++] = trial->confusion.counts[truth][guess];
    }
}

void reply_scores(const struct comparison *comparison)
{
    const struct evaluation *how = &comparison->how;
    g_autofree struct score *scores = scores_make(comparison);
    for (size_t m = 0; m <= how->method_count; m++) {
        const struct trial *trial = &comparison->trials[m];
        const struct score *score = &scores[m];
        Vsel__Score message = VSEL__SCORE__INIT;
        message.method = (char *)score->method;
        message.plan = (char *)shape_name(comparison_shape(comparison, trial));
        message.kind = (char *)kind_name(comparison->dataset->kind);
        message.split = (char *)split_name(how->split);
        message.instances = comparison->tested->len;
        message.solved = (uint32_t)lround(score->solved);
        message.wrong = (uint32_t)lround(score->wrong);
        message.score = (int32_t)lround(score->points);
        message.par2 = score->par2;
        message.par10 = score->par10;
        message.gap_closed = score->gap_closed;
        message.gap_low = score->gap_low;
        message.gap_high = score->gap_high;
        message.par10_gap_closed = score->par10_gap_closed;
        message.bare_gap_closed = score->bare_gap_closed;
        message.optimal_rate = score->optimal_rate;
        message.median_overhead_s = score->median_overhead_s;
        message.training_s = trial->training_s / how->folds;
        message.standard_error = score->standard_error;
        message.classes = (char *[MAX_CLASSES]){0};
        message.confusion = (uint32_t[MAX_CLASSES * MAX_CLASSES]){0};
        describe_classes(comparison, trial, score->quality, &message);
        if (how->split != SPLIT_ROWS || message.pairs)
            reply_send(FRAME_REPLY(SCORE, score, &message));
    }
}
