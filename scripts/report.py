from linlab.report.document import write_report
from linlab.workflow.task import Work


def main(work: Work) -> None:
    failures = work.settings["unread"] | work.failures
    write_report(work.settings, set(work.parts.values()), failures, *work.outputs)
