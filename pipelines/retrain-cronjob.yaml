# `vectorark retrain` every night. The claim `vectorark-project` holds a clone of the project, with its store and its
# promoted model, and `vectorark-corpora` the sources. This file has never been run on Kubernetes.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: vectorark-retrain
spec:
  schedule: "17 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      backoffLimit: 1                 # a second try takes up the finished shards
      activeDeadlineSeconds: 82800
      template:
        spec:
          restartPolicy: Never
          securityContext: {fsGroup: 1000, fsGroupChangePolicy: OnRootMismatch}
          containers:
            - name: retrain
              image: vectorark:0.3.0  # built from the Dockerfile beside this file
              workingDir: /project    # the image's user, 1000, must be able to write here
              # Add --push once the clone has a git remote, a DVC remote and their credentials.
              command: [vectorark, retrain, --from-current]
              env:
                - {name: GIT_AUTHOR_NAME, value: vectorark retrain}
                - {name: GIT_AUTHOR_EMAIL, value: retrain@example.com}
                - {name: GIT_COMMITTER_NAME, value: vectorark retrain}
                - {name: GIT_COMMITTER_EMAIL, value: retrain@example.com}
                # On the volume, so that each run neither hashes every file nor compiles every kernel again.
                - {name: DVC_SITE_CACHE_DIR, value: /project/.dvc/tmp/site}
                - {name: XDG_CACHE_HOME, value: /project/.dvc/tmp/cache}
              resources:
                requests: {cpu: "8", memory: 16Gi}
                limits: {cpu: "8", memory: 16Gi}
              volumeMounts:
                - {name: project, mountPath: /project}
                - {name: corpora, mountPath: /corpora, readOnly: true}
          volumes:
            - name: project
              persistentVolumeClaim: {claimName: vectorark-project}
            - name: corpora
              persistentVolumeClaim: {claimName: vectorark-corpora, readOnly: true}
