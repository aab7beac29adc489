from linlab.report.document import write_report
from linlab.workflow.job import running

with running() as job:
    write_report(job.settings, *job.outputs)
