from linlab.report.submission import write_submission
from linlab.workflow.job import running

with running() as job:
    write_submission(job.settings, *job.inputs, *job.outputs)
