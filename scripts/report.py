from linlab.report.document import compose
from linlab.workflow.job import Work
from linlab.workflow.manifest import note_templates


def main(work: Work) -> None:
    note_templates()
    failures = work.settings["unread"] | work.failures
    compose(work.settings, work.made, failures).write(work.output.report)
