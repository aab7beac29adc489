from linlab.report.document import write_report
from linlab.workflow.job import Work


def main(work: Work) -> None:
    failures = work.settings["unread"] | work.failures
    write_report(work.settings, work.made, failures, work.output.report)
