# linlab: load → split → train → evaluate → plot → report, written once for all studies.
#
# Each rule runs the script of its name in scripts/. Its first input is a stamp, which changes when
# the job's settings, raw data or code do (lib/linlab/workflow/stamps.py).

import os
import sys

sys.path.insert(0, os.path.join(workflow.basedir, "lib"))  # a checkout runs its own code

from linlab.workflow.documents import Documents
from linlab.store.paths import CHECK, DATA, DRAWN, ERRORS, MISTAKES, OUTCOME, REPORT, SPLITS, TABLES, TRAINED
from linlab.workflow.plan import Plan, any_of, command, finish

plan = Plan(workflow.overwrite_configfiles, workflow.config_settings.config, workflow.is_main_process)
documents = Documents(plan)
checked = [CHECK] if plan.inventory.check else []


def trained(job):
    return expand(TRAINED, learner=plan.studies[job.study]["learners"], allow_missing=True)


def timed(job):
    return plan.studies[job.study]["timings"] > 0


def results(study):
    return expand(TABLES + plan.figures(study), study=study, dataset=plan.datasets(study))


wildcard_constraints:
    study=any_of(plan.studies),
    dataset=any_of(plan.all_datasets()),
    learner=any_of(plan.config["learners"]),


onstart:
    plan.stamps.memo.save()  # for a cluster's jobs, each of which reads this file again


onsuccess:
    finish()


rule:
    name: "figures/all"
    input: REPORT, [results(study) for study in plan.config["studies"]], checked


rule load:
    input: plan.load
    output: DATA
    resources: mem_mb=plan.memory, runtime=plan.minutes
    shell: command("load")


rule check:
    input: plan.check
    output: CHECK
    resources: mem_mb=1000, runtime=15
    priority: 2
    shell: command("check")


rule split:
    input: plan.split, DATA
    output: SPLITS
    resources: mem_mb=plan.memory, runtime=plan.minutes
    shell: command("split")


rule train:
    input: plan.train, DATA, SPLITS
    output: TRAINED
    # A timed job takes every core, or a whole node, so that it runs alone. All jobs use one core.
    threads: lambda job: workflow.cores if timed(job) and workflow.local_exec else 1
    resources:
        mem_mb=plan.memory,
        runtime=plan.minutes,
        slurm_extra=lambda job: "--exclusive" if timed(job) else "",
    shell: command("train")


rule evaluate:
    input: plan.evaluate, DATA, SPLITS, trained
    output: OUTCOME, ERRORS, MISTAKES
    resources: mem_mb=plan.memory, runtime=plan.minutes
    shell: command("evaluate")


rule summarise:
    input:
        plan.summarise,
        lambda job: expand(OUTCOME, study=job.study, dataset=plan.datasets(job.study)),
    output: TABLES
    resources: mem_mb=plan.memory, runtime=plan.minutes
    shell: command("summarise")


for name in plan.studies:

    rule:
        name: f"plot {name}"
        input: plan.plot, OUTCOME
        output: DRAWN, plan.figures(name)
        wildcard_constraints: study=any_of([name])
        resources: mem_mb=plan.memory, runtime=plan.minutes
        shell: command("plot")

    rule:
        name: f"figures/{name}/all"
        input: checked, results(name)


rule report:
    input:
        documents.report,
        documents.artifacts,
        [results(study) for study in plan.config["studies"]],
        checked,
    output: REPORT
    resources: mem_mb=plan.memory, runtime=plan.minutes
    shell: command("report")


rule submission:
    input: documents.submission, REPORT
    output: documents.handed_in
    resources: mem_mb=2000, runtime=15
    shell: command("submission")
