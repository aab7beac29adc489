import json

from linlab.recommend import advice
from linlab.recommend.outputs import write_answer_tables
from linlab.report.document import write_answers
from linlab.report.gathering import answers_of, study_of
from linlab.workflow.job import Work
from linlab.workflow.manifest import note_templates


def main(work: Work) -> None:
    note_templates()
    [name] = work.settings["studies"]
    study = study_of(name, work.settings, work.made)
    answers = answers_of(study, work.settings, work.made, work.failures) if study else []
    write_answer_tables(work.output.tables, [(answer.outcome, answer.found) for answer in answers])
    write_answers(answers, work.settings["author"], work.output.pages)
    lines = [f"{one.outcome.dataset}: {advice.verdict(one.outcome, one.found)}" for one in answers]
    work.output.advice.write_text(json.dumps(lines))
