# Build the dataset on CPU workers, then train and evaluate on an A100. This file has never been run on Kubernetes.
#
# It needs the KubeRay operator, the image of the Dockerfile beside this file, and:
#   - the ReadWriteMany claim `vectorark-project`, holding a clone of the project that user 1000 can write;
#   - the secret `vectorark-env`, holding VECTORARK_STORE (s3://BUCKET/PREFIX), the AWS_ variables and, for a private
#     hub dataset, HF_TOKEN.
# The CPU workers mount nothing, so every source must be in S3 or on the hub.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: vectorark
spec:
  entrypoint: sh -c 'cd /project && dvc repro render && python pipelines/on_gpu.py dvc repro'
  backoffLimit: 2                     # a new try takes up the finished shards
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 300
  rayClusterSpec:
    rayVersion: "2.61.0"              # the image's
    enableInTreeAutoscaling: true
    autoscalerOptions:
      idleTimeoutSeconds: 300         # longer than the gap between two stages, since a new node compiles for minutes
    headGroupSpec:
      rayStartParams: {num-cpus: "0"} # it runs DVC and the steps over all rows' keys, and no task
      template:
        spec:
          containers:
            - name: ray-head
              image: &image vectorark:0.3.0
              envFrom: &environment
                - secretRef: {name: vectorark-env}
              resources:
                requests: {cpu: "4", memory: 16Gi}
                limits: {cpu: "4", memory: 16Gi}
              volumeMounts: &mounts
                - {name: project, mountPath: /project}
          volumes: &volumes
            - name: project
              persistentVolumeClaim: {claimName: vectorark-project}
    workerGroupSpecs:
      - groupName: cpu
        replicas: 1
        minReplicas: 0
        maxReplicas: 32
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: ray-worker
                image: *image
                envFrom: *environment
                resources:            # memory: engine.row_megabytes and a shard for each core; disk: to sort a source
                  requests: {cpu: "16", memory: 48Gi, ephemeral-storage: 100Gi}
                  limits: {cpu: "16", memory: 48Gi}
      - groupName: a100
        replicas: 0
        minReplicas: 0
        maxReplicas: 1
        rayStartParams: {num-cpus: "0"} # so that no data task keeps it running
        template:
          spec:
            nodeSelector:
              nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB # the GPU Operator's label; clouds have their own
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: ray-worker
                image: *image
                envFrom: *environment
                resources:            # disk: the train split
                  requests: {cpu: "8", memory: 64Gi, nvidia.com/gpu: 1, ephemeral-storage: 200Gi}
                  limits: {cpu: "8", memory: 64Gi, nvidia.com/gpu: 1}
                volumeMounts: *mounts
            volumes: *volumes
