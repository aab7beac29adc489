from linlab.report.document import compose
from linlab.report.submission import write_submission
from linlab.workflow import sources
from linlab.workflow.job import Work
from linlab.workflow.manifest import note_templates
from linlab.workflow.receipts import receipt_of


def main(work: Work) -> None:
    codes = (receipt_of(path).get("code") for path in work.settings["own fits"])
    own = {
        *work.settings["own"],
        *(name for code in codes if code for name in sources.own_files(code)),
    }
    own = {name for name in own if name.endswith(".py")}  # the user's data stay out
    for name in own:
        sources.note(name)
    note_templates()
    settings = work.settings["report"]
    report = compose(settings, work.made, settings["unread"] | work.failures, work.settings)
    files = work.output.report, work.output.archive, work.output.printout
    write_submission(work.settings, report, sorted(own), *files)
