from linlab.report.document import write_report
from linlab.workflow.job import Work
from linlab.workflow.manifest import note_templates


def main(work: Work) -> None:
    note_templates()
    failures = work.settings["unread"] | work.failures
    write_report(work.settings, work.made, failures, work.output.report)
