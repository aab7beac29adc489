from linlab.report.submission import write_submission
from linlab.workflow import sources
from linlab.workflow.task import Work, receipt


def main(work: Work) -> None:
    codes = (receipt(name).get("code") for name in work.settings["own tasks"])
    own = {
        *work.settings["own"],
        *(name for code in codes if code for name in sources.own_files(code)),
    }
    own = {name for name in own if name.endswith(".py")}  # the user's data stay out
    for name in own:
        sources.note(name)
    write_submission(work.settings, sorted(own), work.needs["report"], *work.outputs)
