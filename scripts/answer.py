import json

from linlab.answer import advice
from linlab.answer.files import write_tables
from linlab.report.document import write_answers
from linlab.report.gathering import answers_of, study_of
from linlab.workflow.task import Work


def main(work: Work) -> None:
    made, [name] = set(work.parts.values()), work.settings["studies"]
    study = study_of(name, work.settings, made)
    answers = answers_of(study, work.settings, made, work.failures) if study else []
    told, report, *tables = work.outputs
    write_tables(tables, [(answer.outcome, answer.found) for answer in answers])
    write_answers(answers, work.settings["author"], report)
    lines = [f"{one.outcome.dataset}: {advice.which(one.outcome, one.found)}" for one in answers]
    told.write_text(json.dumps(lines))
