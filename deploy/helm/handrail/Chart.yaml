apiVersion: v2
name: handrail
description: A guardrail proxy for language models
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.23.0-0"
