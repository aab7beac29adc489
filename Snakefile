# linlab: load → split → train → evaluate → recommend → summarise, plot → report, for every study.
#
# Each rule runs a script in scripts/, with the settings that lib/linlab/workflow/settings.py
# gives it. A result is made again when its settings, inputs or code differ from its receipt.
# The studies, such as `race`, and their learners are defined in lib/linlab/defaults.yaml.

import os
import sys

sys.path.insert(0, os.path.join(str(workflow.current_basedir), "lib"))  # a checkout's own code

from linlab.workflow import sources

sources.watch()

from linlab.workflow.pipeline import Pipeline, one_of, run_script

pipeline = Pipeline(workflow, config)
settings, tasks, each = pipeline.settings, pipeline.tasks, pipeline.each


wildcard_constraints:
    study=one_of(pipeline.studies),
    dataset=one_of(pipeline.datasets),
    learner=one_of(pipeline.learners),


# An output stays until its job replaces it, so that a job can keep a result that is still fresh.
outputflags:
    update


def results(studies):
    """Return the studies' tables, figures and recommendations, and the check of the weights."""
    studies = pipeline.with_data(studies)
    return [
        *expand("figures/{study}/summary.csv", study=studies),
        *each("intermediate/{study}/{dataset}/figures.json", studies),
        *expand("figures/{study}/report.pdf", study=pipeline.recommending(studies)),
        *(["figures/check.csv"] if pipeline.has_check else []),
    ]


rule:
    name: "figures/all"
    input: "figures/report.pdf", results(pipeline.chosen)


for study in pipeline.studies:

    rule:
        name: f"figures/{study}/all"
        input: results([study])


rule load:
    """Read a data set's files, such as pp3data/usps.csv and labels-usps.csv, into features and t."""
    input:
        files=lambda wildcards: pipeline.nameable(pipeline.data_files(wildcards.dataset)),
    output:
        data="intermediate/data/{dataset}.npz",
    params: tasks=tasks("{dataset}", settings.load, reads=pipeline.data_files)
    resources: **pipeline.resources("load")
    priority: pipeline.priority()
    shell: run_script("load.py")


rule split:
    """Write the indices of the training and test rows, for every run of a study."""
    input:
        data="intermediate/data/{dataset}.npz",
    output:
        splits="intermediate/{study}/{dataset}/splits.npz",
    params: tasks=tasks("the splits of {study} on {dataset}", settings.split)
    resources: **pipeline.resources("split")
    priority: pipeline.priority()
    shell: run_script("split.py")


rule train:
    """Fit a learner on every split and training size, and write its weight trajectories."""
    input:
        data="intermediate/data/{dataset}.npz",
        splits="intermediate/{study}/{dataset}/splits.npz",
    output:
        "intermediate/{study}/{dataset}/{learner}.npz",
    params: tasks=pipeline.training_tasks()
    threads: pipeline.threads()
    resources: **pipeline.resources("train")
    priority: pipeline.priority()
    shell: run_script("train.py")


# Starting Python takes longer than most fits on a small data set, so there a study's built-in
# learners share a job, whose rule is named like `train_race`. Studies that would make the same
# fits share one too.
for batch in pipeline.batches():

    rule:
        """Train several learners on one data set, each as the rule `train` would."""
        name: batch.rule
        wildcard_constraints: dataset=one_of(batch.datasets)
        input:
            data="intermediate/data/{dataset}.npz",
            splits=f"intermediate/{batch.study}/{{dataset}}/splits.npz",
        output:
            expand(
                "intermediate/{study}/{{dataset}}/{learner}.npz",
                study=batch.studies,
                learner=batch.learners,
            ),
        params: tasks=pipeline.training_tasks(batch)
        threads: pipeline.threads(batch)
        resources: **pipeline.resources("train", batch)
        priority: pipeline.priority(batch)
        shell: run_script("train.py")

    pipeline.engine.prefer(batch.rule, "train")


rule blend:
    """Weigh the held-out scores of a study's other learners, without training them again."""
    wildcard_constraints: study=one_of(pipeline.blending()), learner=one_of(pipeline.blends())
    input:
        data="intermediate/data/{dataset}.npz",
        splits="intermediate/{study}/{dataset}/splits.npz",
        members=pipeline.each_member("intermediate/{study}/{dataset}/{learner}.npz"),
    output:
        blend="intermediate/{study}/{dataset}/{learner}.npz",
    params: tasks=tasks("{learner} on {dataset}", settings.blend)
    resources: **pipeline.resources("evaluate")
    shell: run_script("blend.py")


pipeline.engine.prefer("blend", "train")


rule evaluate:
    """Score a study's learners on the test rows, and write the error tables."""
    input:
        data="intermediate/data/{dataset}.npz",
        splits="intermediate/{study}/{dataset}/splits.npz",
        trained=pipeline.each_learner("intermediate/{study}/{dataset}/{learner}.npz"),
    output:
        outcome="intermediate/{study}/{dataset}/results/outcome.npz",
        errors="intermediate/{study}/{dataset}/errors.csv",
        mistakes="intermediate/{study}/{dataset}/mistakes.csv",
    params: tasks=tasks("the scores of {study} on {dataset}", settings.evaluate)
    resources: **pipeline.resources("evaluate")
    shell: run_script("evaluate.py")


rule recommend:
    """Choose a learner and a threshold, and fit the recommended model on every row."""
    wildcard_constraints: study=one_of(pipeline.recommending(pipeline.studies))
    input:
        data="intermediate/data/{dataset}.npz",
        splits="intermediate/{study}/{dataset}/splits.npz",
        outcome="intermediate/{study}/{dataset}/results/outcome.npz",
    output:
        recommendation="intermediate/{study}/{dataset}/results/recommendation.npz",
        predictions="figures/{study}/predictions/{dataset}.csv",
        model="figures/{study}/models/{dataset}.npz",  # only if a learner beats the baseline
    params: tasks=tasks("the recommendation for {dataset}", settings.recommend)
    resources: **pipeline.resources("recommend")
    shell: run_script("recommend.py")


rule summarise:
    """Gather a study's results on every data set into tables."""
    input:
        outcomes=pipeline.each_dataset("intermediate/{study}/{dataset}/results/outcome.npz"),
    output:
        findings="intermediate/{study}/findings.json",
        tables=[
            "figures/{study}/summary.csv",
            "figures/{study}/runs.csv",
            "figures/{study}/comparisons.csv",
            "figures/{study}/confusion.csv",
        ],
    params: tasks=tasks("the tables of {study}", settings.summarise)
    resources: **pipeline.resources("summarise")
    shell: run_script("summarise.py")


rule plot:
    """Draw a study's figure for a data set."""
    wildcard_constraints: study=one_of(pipeline.with_one_figure())
    input:
        outcome="intermediate/{study}/{dataset}/results/outcome.npz",
    output:
        widths="intermediate/{study}/{dataset}/figures.json",
        png=["figures/{study}/{dataset}.png"],
        pdf=["figures/{study}/{dataset}.pdf"],
    params: tasks=tasks("the figures of {study} on {dataset}", settings.plot)
    resources: **pipeline.resources("plot")
    shell: run_script("plot.py")


# A study with several kinds of figure draws them in one job, whose rule is named like
# `plot_crossval`. All but the first go in a folder for their kind, as
# figures/crossval/roc/usps.png does.
for gallery in pipeline.galleries():

    rule:
        """Draw all of a study's figures for a data set."""
        name: gallery.rule
        wildcard_constraints: study=one_of([gallery.study]), dataset=one_of(gallery.datasets)
        input:
            outcome="intermediate/{study}/{dataset}/results/outcome.npz",
            recommendation=(
                ["intermediate/{study}/{dataset}/results/recommendation.npz"]
                if pipeline.recommending([gallery.study])
                else []
            ),
        output:
            widths="intermediate/{study}/{dataset}/figures.json",
            png=expand("figures/{{study}}/{folder}{{dataset}}.png", folder=gallery.folders),
            pdf=expand("figures/{{study}}/{folder}{{dataset}}.pdf", folder=gallery.folders),
        params: tasks=tasks("the figures of {study} on {dataset}", settings.plot)
        resources: **pipeline.resources("plot")
        shell: run_script("plot.py")


def reported(studies):
    """Return the inputs of a document about these studies, by name."""
    return {
        "outcomes": each("intermediate/{study}/{dataset}/results/outcome.npz", studies),
        "recommendations": each(
            "intermediate/{study}/{dataset}/results/recommendation.npz",
            pipeline.recommending(studies),
        ),
        "widths": each("intermediate/{study}/{dataset}/figures.json", studies),
        "figures": pipeline.figures(studies, ".pdf"),
    }


rule answer:
    """Write the tables and the pages of a study's recommendations."""
    wildcard_constraints: study=one_of(pipeline.recommending(pipeline.studies))
    input:
        unpack(lambda wildcards: reported([wildcards.study])),
    output:
        advice="intermediate/{study}/advice.json",
        pages="figures/{study}/report.pdf",
        tables=[
            "figures/{study}/recommendation.csv",
            "figures/{study}/importance.csv",
            "figures/{study}/odds.csv",
            "figures/{study}/shapes.csv",
            "figures/{study}/words.csv",
            "figures/{study}/classes.csv",
            "figures/{study}/thresholds.csv",
        ],
    params: tasks=tasks("the pages of {study}", settings.answer)
    resources: **pipeline.resources("answer")
    shell: run_script("answer.py")


if pipeline.has_check:

    rule check:
        """Compare our weights on irlstest.csv with the course's, in irlsw.csv."""
        input:
            files=pipeline.nameable(pipeline.check_files()),
        output:
            check="figures/check.csv",
        params: tasks=tasks("the check of the weights", settings.check, reads=pipeline.check_files)
        resources: **pipeline.resources("check")
        shell: run_script("check.py")


rule report:
    """Typeset the findings, methods and figures of the chosen studies, and the discussion."""
    input:
        **reported(pipeline.chosen),
        check=["figures/check.csv"] if pipeline.has_check else [],
        discussion=pipeline.discussion_inputs(),
    output:
        report="figures/report.pdf",
    params: tasks=tasks("the report", settings.report, reads=pipeline.discussion_files, keeps=True)
    resources: **pipeline.resources("report")
    shell: run_script("report.py")


rule submission:
    """Write the assignment's report, pack it with the project, and print both as one PDF."""
    input:
        **reported(settings.submitted_studies()),
        check=["figures/check.csv"] if pipeline.has_check else [],
        discussion=pipeline.discussion_inputs(),
    output:
        report="figures/pp3-report.pdf",
        archive="figures/pp3.zip",
        printout=f"figures/{pipeline.author_prefix()}everything.pdf",
    params:
        tasks=tasks("the submission", settings.submission, reads=pipeline.submitted, keeps=True),
    resources: **pipeline.resources("submission")
    shell: run_script("submission.py")
